#include "tests/support/simulator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace plait::test {
namespace {

constexpr int kInserted = -1;
constexpr std::string_view kAdapter = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG";

struct Chromosome {
  std::string bases;
  std::vector<int> positions;  ///< of each base in the reference, or kInserted
};

Chromosome chromosome_of(const SimulatedContig& contig, int copy) {
  Chromosome chromosome;
  int pos = 0;
  const auto copy_to = [&](int end) {
    for (; pos < end; ++pos) {
      chromosome.bases += contig.bases[pos];
      chromosome.positions.push_back(pos);
    }
  };
  for (const PlantedVariant& variant : contig.variants) {
    if (!has_bit(variant.copies, copy)) continue;
    copy_to(variant.pos);
    chromosome.bases += variant.added;
    for (int i = 0; i < size_of(variant.added); ++i)
      chromosome.positions.push_back(i < variant.removed ? pos + i : kInserted);
    pos += variant.removed;
  }
  copy_to(size_of(contig.bases));
  return chromosome;
}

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

PlantedVariant left_aligned(PlantedVariant variant, const std::string& reference) {
  const auto last = [&] {
    return variant.removed > 0 ? reference[variant.pos + variant.removed - 1] : variant.added.back();
  };
  while (variant.pos > 1 && reference[variant.pos - 1] == last()) {
    if (variant.removed == 0) std::ranges::rotate(variant.added, variant.added.end() - 1);
    --variant.pos;
  }
  return variant;
}

/// One unit more or less of a repeat that starts in the next 60 bases, or else an indel at `pos`.
PlantedVariant random_indel(Random& random, const std::string& reference, int pos) {
  const bool deletion = random.chance(0.5);
  for (int start = pos; start < pos + 60; ++start) {
    for (int period = 1; period <= 4; ++period) {
      const std::string unit = reference.substr(start, period);
      if (reference.substr(start, 10) != tandem(unit, 10)) continue;
      return {start, deletion ? period : 0, deletion ? "" : unit};
    }
  }
  const int length = random.chance(0.8) ? random.between(1, 5) : random.between(6, 60);
  return {pos, deletion ? length : 0, deletion ? "" : random.bases(length)};
}

}  // namespace

std::string random_reference(Random& random, int length) {
  std::string bases;
  while (size_of(bases) < length) {
    bases += random.bases(random.between(100, 700));
    const std::string unit = random.bases(random.between(1, 4));
    bases += tandem(unit, random.between(10, 12 + (6 * size_of(unit))));
  }
  return bases.substr(0, length);
}

std::vector<PlantedVariant> random_variants(Random& random, const std::string& reference, int spacing) {
  constexpr int kApart = 8;
  std::vector<PlantedVariant> variants;
  int free_from = 200;
  for (int pos = free_from; pos < size_of(reference) - 300;
       pos = std::max(pos, free_from) + random.between(0, random.chance(0.2) ? 20 : 2 * spacing)) {
    PlantedVariant variant = random.chance(0.7) ? PlantedVariant{pos, 1, {random.other_base(reference[pos])}}
                                                : left_aligned(random_indel(random, reference, pos), reference);
    variant.copies = random.between(1, 3);
    if (variant.pos < free_from) continue;
    variants.push_back(variant);
    // An indel in a repeat has no one spelling with another variant there.
    free_from = variant.pos + variant.removed + (variant.removed == size_of(variant.added) ? kApart : 5 * kApart);
  }
  return variants;
}

std::vector<SimulatedRead> simulate_reads(Random& random, const SimulatedContig& contig, const Library& library) {
  std::vector<SimulatedRead> reads;
  for (int copy = 0; copy < library.ploidy; ++copy) {
    const Chromosome chromosome = chromosome_of(contig, copy);
    const int length = size_of(chromosome.bases);
    const auto fragments = std::lround(library.depth * length / library.ploidy / (2 * library.read_length));
    for (int number = 0; number < fragments; ++number) {
      // Fragments that would overhang are cut at the contig's ends, so that those are covered too.
      const int size = random.between(library.min_fragment, library.max_fragment);
      const int start = random.between(-size / 2, length - (size / 2));
      const Range fragment = Range{start, start + size}.within({0, length});
      SimulatedRead forward;
      forward.name = library.sample + ":" + contig.name + ":" + std::to_string(copy) + ":" + std::to_string(number);
      forward.contig = contig.name;
      forward.sample = library.sample;
      SimulatedRead reverse = forward;
      const bool placed = sequence_end(chromosome, fragment, false, library, forward) > 0;
      const int end = sequence_end(chromosome, fragment, true, library, reverse);
      if (!placed || end == 0) continue;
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
  }
  return reads;
}

std::string describe(const PlantedVariant& variant, const std::string& reference) {
  const int anchor = variant.removed == size_of(variant.added) ? 0 : 1;
  const int pos = variant.pos - anchor;
  return std::to_string(pos + 1) + " " + reference.substr(pos, anchor + variant.removed) + " " +
         reference.substr(pos, anchor) + variant.added + (variant.copies == 3 ? " 1/1" : " 0/1");
}

}  // namespace plait::test
