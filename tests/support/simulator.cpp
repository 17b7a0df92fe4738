#include "tests/support/simulator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "plait/detail/types/repeats.hpp"
#include "tests/support/chromosome.hpp"

namespace plait::test {
namespace {

constexpr std::string_view kAdapter = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG";

/// Bases of a read that follow one another in the reference too.
struct Run {
  int offset;
  int pos;
  int length;
};

/// The longest run, and its neighbours as far as an aligner would bridge the gaps.
std::vector<Run> aligned_runs(std::span<const int> positions, const Library& library) {
  std::vector<Run> runs;
  for (int offset = 0; offset < size_of(positions); ++offset) {
    if (positions[offset] == kInserted) continue;
    if (offset == 0 || positions[offset - 1] == kInserted || positions[offset - 1] + 1 != positions[offset]) {
      runs.push_back({offset, positions[offset], 0});
    }
    ++runs.back().length;
  }
  if (runs.empty()) return runs;
  const auto gap = [](const Run& left, const Run& right) {
    return std::max(right.offset - left.offset, right.pos - left.pos) - left.length;
  };
  auto first = std::ranges::max_element(runs, {}, &Run::length);
  auto last = first + 1;
  while (first != runs.begin() && gap(first[-1], *first) <= library.max_gap &&
         first[-1].offset + first[-1].length >= library.min_flank) {
    --first;
  }
  while (last != runs.end() && gap(last[-1], *last) <= library.max_gap &&
         size_of(positions) - last->offset >= library.min_flank) {
    ++last;
  }
  return {first, last};
}

/// Returns the end of the alignment.
int align(const std::vector<Run>& runs, SimulatedRead& read) {
  const auto add = [&](int length, char op) { read.cigar += length > 0 ? std::to_string(length) + op : ""; };
  read.pos = runs.front().pos;
  int pos = read.pos;
  int offset = 0;
  for (const Run& run : runs) {
    add(run.offset - offset, offset == 0 ? 'S' : 'I');
    add(run.pos - pos, 'D');
    add(run.length, 'M');
    offset = run.offset + run.length;
    pos = run.pos + run.length;
  }
  add(size_of(read.bases) - offset, 'S');
  return pos;
}

void add_errors(Random& random, bool errors, SimulatedRead& read) {
  for (char& base : read.bases) {
    const int draw = errors ? random.between(0, 99) : 99;
    const int quality = std::array{11, 25, 37}[static_cast<int>(draw >= 2) + static_cast<int>(draw >= 10)];
    if (errors && base != 'N' && random.chance(std::pow(10.0, -quality / 10.0))) base = random.other_base(base);
    read.quals += static_cast<char>('!' + quality);
  }
}

/// Returns the end of the alignment, or 0 if the read lies within an insertion.
int sequence_end(const Chromosome& chromosome, Range fragment, bool reverse, const Library& library,
                 SimulatedRead& read) {
  const int length = std::min(library.read_length, fragment.length());
  const int start = reverse ? fragment.end - length : fragment.begin;
  std::string adapter = tandem(std::string(kAdapter), library.read_length - length);
  std::vector<int> positions(chromosome.positions.begin() + start, chromosome.positions.begin() + start + length);
  positions.insert(reverse ? positions.begin() : positions.end(), adapter.size(), kInserted);
  read.bases = chromosome.bases.substr(start, length);
  if (reverse) std::ranges::reverse(adapter);
  read.bases.insert(reverse ? 0 : length, adapter);
  const std::vector<Run> runs = aligned_runs(positions, library);
  return runs.empty() ? 0 : align(runs, read);
}

/// Lets each repeat of the molecule slip.
void slip(Random& random, const Library& library, Chromosome& molecule) {
  std::vector<std::pair<Range, int>> repeats;
  each_repeat(encode_bases(molecule.bases), [&](Range range, int period) { repeats.emplace_back(range, period); });
  std::ranges::sort(repeats, std::greater(),
                    [](const auto& repeat) { return std::pair(repeat.first.begin, repeat.second); });
  int untouched = size_of(molecule.bases);
  for (const auto& [range, period] : repeats) {
    const double loss = planted_loss(library, range.length() / period);
    if (range.begin + period > untouched || loss == 0 || !random.chance(1.5 * loss)) continue;
    untouched = range.begin;
    const auto place = molecule.positions.begin() + range.begin;
    if (random.chance(1 / 1.5)) {
      molecule.bases.erase(range.begin, period);
      molecule.positions.erase(place, place + period);
    } else {
      molecule.bases.insert(range.begin, molecule.bases.substr(range.begin, period));
      molecule.positions.insert(place, period, kInserted);
    }
  }
}

/// Capture works best at a target's middle, and four times as well on some targets as on others.
bool is_captured(Random& random, const Library& library, int middle) {
  if (library.targets.empty()) return true;
  double chance = 0.002;
  for (const Range target : library.targets) {
    const double distance = (middle - ((target.begin + target.end) / 2.0)) / (target.length() + 100);
    if (std::abs(distance) < 3)
      chance += std::exp(-2 * distance * distance) / static_cast<double>(1 + (mix(target.begin) % 4));
  }
  return random.chance(chance);
}

bool is_amplified(Random& random, const Library& library, const std::string& bases) {
  if (library.gc_bias == 1) return true;
  const auto strong = std::ranges::count_if(bases, [](char base) { return base == 'G' || base == 'C'; });
  return random.chance(std::pow(library.gc_bias, static_cast<double>(strong) / size_of(bases)));
}

/// `named` has what the two reads share.
void sequence_pair(Random& random, const Chromosome& molecule, const Library& library, const SimulatedRead& named,
                   std::vector<SimulatedRead>& reads) {
  const Range whole{0, size_of(molecule.bases)};
  SimulatedRead forward = named;
  SimulatedRead reverse = named;
  const bool placed = sequence_end(molecule, whole, false, library, forward) > 0;
  const int end = sequence_end(molecule, whole, true, library, reverse);
  if (!placed || end == 0) return;
  const bool forward_first = random.chance(0.5);
  forward.flags = forward_first ? 99 : 163;
  reverse.flags = forward_first ? 147 : 83;
  forward.mate_pos = reverse.pos;
  reverse.mate_pos = forward.pos;
  forward.template_length = end - forward.pos;
  reverse.template_length = forward.pos - end;
  for (SimulatedRead* read : {&forward, &reverse}) {
    add_errors(random, library.errors, *read);
    reads.push_back(*read);
  }
}

/// Sequences `part` of a chromosome to `depth`. A number is drawn only for what the library has, so that a seed keeps
/// its reads when the generator gains a feature.
void sequence(Random& random, const Chromosome& chromosome, Range part, double depth, const Library& library,
              const SimulatedRead& named, std::vector<SimulatedRead>& reads) {
  const auto fragments = std::lround(depth * part.length() / (2 * library.read_length));
  for (int number = 0; number < fragments; ++number) {
    // Fragments that would overhang are cut at the ends, so that those are covered too.
    const int size = random.between(library.min_fragment, library.max_fragment);
    const int start = part.begin + random.between(-size / 2, part.length() - (size / 2));
    const Range fragment = Range{start, start + size}.within(part);
    if (!is_captured(random, library, start + (size / 2))) continue;
    Chromosome molecule = chromosome.piece(fragment);
    if (!is_amplified(random, library, molecule.bases)) continue;
    if (library.stutter > 0) slip(random, library, molecule);
    if (library.damage > 0 && random.chance(library.damage)) {
      char& base = molecule.bases[random.between(0, size_of(molecule.bases) - 1)];
      base = random.other_base(base);
    }
    SimulatedRead read = named;
    read.name += std::to_string(number);
    sequence_pair(random, molecule, library, read, reads);
    while (library.copies > 0 && random.chance(library.copies)) {
      read.name += "+";
      sequence_pair(random, molecule, library, read, reads);
    }
  }
}

void sequence_amplicons(Random& random, const std::string& reference, const Chromosome& chromosome, double pairs,
                        const Library& library, const SimulatedRead& named, std::vector<SimulatedRead>& reads) {
  const auto offset_of = [&](int pos) {
    return static_cast<int>(std::ranges::find(chromosome.positions, pos) - chromosome.positions.begin());
  };
  for (const Range amplicon : library.amplicons) {
    Chromosome product = chromosome.piece({offset_of(amplicon.begin), offset_of(amplicon.end)});
    const int last = size_of(product.bases) - 1;
    for (int i = 0; i < library.primer_length; ++i) {
      product.bases[i] = reference[amplicon.begin + i];
      product.bases[last - i] = reference[amplicon.end - 1 - i];
      product.positions[i] = product.positions[last - i] = kInserted;
    }
    for (int number = 0; number < pairs; ++number) {
      Chromosome molecule = product;
      if (library.stutter > 0) slip(random, library, molecule);
      SimulatedRead read = named;
      read.name += std::to_string(amplicon.begin) + ":" + std::to_string(number);
      sequence_pair(random, molecule, library, read, reads);
    }
  }
}

}  // namespace

double planted_loss(const Library& library, int copies) { return library.stutter * std::max(0, copies - 3); }

std::vector<SimulatedRead> simulate_reads(Random& random, const SimulatedContig& contig, const Library& library) {
  std::vector<SimulatedRead> reads;
  SimulatedRead named;
  named.contig = contig.name;
  named.sample = library.sample;
  named.library = library.name;
  int source = 0;
  const auto add = [&](const Chromosome& chromosome, Range part, double depth) {
    named.name = library.sample + library.name + ":" + contig.name + ":" + std::to_string(source++) + ":";
    if (library.amplicons.empty()) {
      sequence(random, chromosome, part.within({0, size_of(chromosome.bases)}), depth, library, named, reads);
    } else {
      sequence_amplicons(random, contig.bases, chromosome, depth, library, named, reads);
    }
  };
  for (int copy = 0; copy < library.ploidy; ++copy)
    add(chromosome_of(contig, copy), {0, 2 * size_of(contig.bases)}, library.depth / library.ploidy);
  for (const Paralogue& paralogue : library.paralogues) {
    named.mapq = paralogue.mapq;
    add(chromosome_of({contig.name, contig.bases, paralogue.variants}, 0), paralogue.range, paralogue.depth);
  }
  return reads;
}

}  // namespace plait::test
