#include "tests/support/genomes.hpp"

#include <algorithm>

namespace plait::test {
namespace {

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

std::string describe(const PlantedVariant& variant, const std::string& reference) {
  const int anchor = variant.removed == size_of(variant.added) ? 0 : 1;
  const int pos = variant.pos - anchor;
  return std::to_string(pos + 1) + " " + reference.substr(pos, anchor + variant.removed) + " " +
         reference.substr(pos, anchor) + variant.added + (variant.copies == 3 ? " 1/1" : " 0/1");
}

}  // namespace plait::test
