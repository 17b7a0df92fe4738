#pragma once
// One copy of a simulated contig, with its variants in place.

#include <string>
#include <vector>

#include "tests/support/genomes.hpp"

namespace plait::test {

inline constexpr int kInserted = -1;

struct Chromosome {
  std::string bases;
  std::vector<int> positions;  ///< of each base in the reference, or kInserted

  [[nodiscard]] Chromosome piece(Range part) const {
    return {bases.substr(part.begin, part.length()), {positions.begin() + part.begin, positions.begin() + part.end}};
  }
};

inline Chromosome chromosome_of(const SimulatedContig& contig, int copy) {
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

}  // namespace plait::test
