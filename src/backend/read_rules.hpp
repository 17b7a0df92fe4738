#pragma once

#include "plait/detail/event.hpp"
#include "src/reads/filter.hpp"

namespace plait {

/// Which reads count, and how many it takes.
struct ReadRules : ReadFilter {
  /// Depths are for two chromosomes, and scale with this.
  int ploidy = 2;
  /// Whether fragments with the same two ends count once.
  bool merge_copies = true;
  /// Fragments of a sample that may start at one position; 0 for any number.
  int max_per_start = 0;
  /// The share of fragments that are someone else's.
  double contamination = 0;

  [[nodiscard]] ReadRules at_ploidy(int other) const {
    ReadRules rules = *this;
    rules.ploidy = other;
    return rules;
  }

  /// A sample's reads are taken only while some part of the window that they cover is less deep than this.
  [[nodiscard]] int max_depth() const { return 100 * max_of(ploidy, 2); }

  /// An allele or clip (an empty event) is a candidate if one sample has it in this many of `depth` reads: two, and a
  /// share of what one chromosome gives. Aligners hide gaps, and most of the long ones, which few errors make. Few
  /// reads cross a long repeat, and a length that is not a candidate leaves no doubt in the genotype: there one read
  /// may do.
  [[nodiscard]] int reads_needed(int depth, const Event& allele, RefView ref) const {
    constexpr int kLongGap = 3;
    constexpr int kLongRepeat = 16;
    const bool is_gap = !allele.is_snp();
    const int slide = is_gap ? ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases) - allele.end() : 0;
    int percent = allele.length() >= kLongGap ? 6 : 14;
    if (allele.length() > 0 && !is_gap) percent = 20;
    const i64 parts = i64{100} * max_of(ploidy, 2);
    return max_of(slide >= kLongRepeat ? 1 : 2, static_cast<int>(((i64{depth} * percent) + parts - 1) / parts));
  }
};

}  // namespace plait
