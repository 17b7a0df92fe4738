#include "tests/support/long_reads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/long_read_sequencer.hpp"

namespace plait::test {
namespace {

/// Sets the position and the CIGAR. Returns false if the read lies within an insertion.
bool align_long_read(const std::vector<int>& positions, SimulatedRead& read) {
  int matched = 0;
  int inserted = 0;
  int next = -1;
  const auto add = [&](int length, char op) { read.cigar += length > 0 ? std::to_string(length) + op : ""; };
  for (const int pos : positions) {
    if (pos == kInserted) {
      ++inserted;
      continue;
    }
    if (next < 0) {
      read.pos = pos;
      add(inserted, 'S');
    } else if (const int deleted = pos - next; inserted == deleted) {
      matched += inserted;
    } else {
      // As an aligner would, an insertion beside a deletion becomes one gap.
      add(matched, 'M');
      add(std::abs(inserted - deleted), inserted > deleted ? 'I' : 'D');
      matched = std::min(inserted, deleted);
    }
    ++matched;
    inserted = 0;
    next = pos + 1;
  }
  add(matched, 'M');
  add(inserted, 'S');
  return next >= 0;
}

/// The parts of a chromosome that are sequenced.
std::vector<Range> long_fragments(Random& random, const Chromosome& chromosome, const LongLibrary& library) {
  const double depth = library.depth / library.ploidy;
  std::vector<Range> fragments;
  const auto offset_of = [&](int pos) {
    const auto found = std::ranges::find_if(chromosome.positions, [&](int other) { return other >= pos; });
    return static_cast<int>(found - chromosome.positions.begin());
  };
  for (const Range amplicon : library.amplicons)
    fragments.insert(fragments.end(), std::lround(depth), {offset_of(amplicon.begin), offset_of(amplicon.end)});
  if (!library.amplicons.empty()) return fragments;

  // Fragments start before the chromosome too and are cut at its ends, so that the depth is the same everywhere.
  const std::vector<int>& lengths = library.profile.lengths;
  const double mean = library.length_scale * std::accumulate(lengths.begin(), lengths.end(), 0.0) / size_of(lengths);
  const int longest = static_cast<int>(library.length_scale * std::ranges::max(lengths));
  const Range whole{0, size_of(chromosome.bases)};
  for (auto left = std::lround(depth * (whole.end + longest) / mean); left > 0; --left) {
    const int start = random.between(-longest, whole.end - 1);
    const int length = static_cast<int>(library.length_scale * random.one_of(lengths));
    const Range fragment = Range{start, start + length}.within(whole);
    if (!fragment.empty()) fragments.push_back(fragment);
  }
  return fragments;
}

}  // namespace

void each_long_read(Random& random, const SimulatedContig& contig, const LongLibrary& library,
                    const std::function<void(SimulatedRead)>& visit) {
  for (int copy = 0; copy < library.ploidy; ++copy) {
    const Chromosome chromosome = chromosome_of(contig, copy);
    const LongReadSequencer sequencer(chromosome, library.profile);
    const std::string prefix = library.sample + library.name + ":" + contig.name + ":" + std::to_string(copy) + ":";
    int number = 0;
    for (const Range fragment : long_fragments(random, chromosome, library)) {
      const bool reverse = random.chance(0.5);
      Sequenced sequenced = sequencer.sequence(random, fragment, reverse);
      SimulatedRead read;
      if (!align_long_read(sequenced.positions, read)) continue;
      read.name = prefix + std::to_string(number++);
      read.flags = reverse ? 16 : 0;
      read.contig = contig.name;
      read.bases = std::move(sequenced.bases);
      read.quals = std::move(sequenced.qualities);
      read.sample = library.sample;
      read.library = library.name;
      if (!library.profile.platform.empty()) read.platform = library.profile.platform;
      visit(std::move(read));
    }
  }
}

std::vector<SimulatedRead> simulate_long_reads(Random& random, const SimulatedContig& contig,
                                               const LongLibrary& library) {
  std::vector<SimulatedRead> reads;
  each_long_read(random, contig, library, [&](SimulatedRead read) { reads.push_back(std::move(read)); });
  return reads;
}

int copy_of(const std::string& read_name) {
  return std::stoi(read_name.substr(read_name.rfind(':', read_name.rfind(':') - 1) + 1));
}

}  // namespace plait::test
