#pragma once

#include "callers/reads/filter.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::reads {

/// Which reads count.
struct ReadRules : ReadFilter {
  /// Whether fragments with the same two ends count once.
  bool merge_duplicates = true;
  /// Fragments of a sample that may start at one position; 0 for any number.
  int max_per_start = 0;
  /// The share of fragments that are someone else's.
  double contamination = 0;
};

/// A sample's reads are taken only while some part of the window that they cover is less deep than this.
PLAIT_HD constexpr int max_depth(int ploidy) { return 100 * max_of(ploidy, 2); }

/// An allele or clip (an empty event) is a candidate if one sample has it in enough reads: two, and a share of what one
/// chromosome gives. Aligners hide gaps, and most of the long ones, which few errors make. Few reads cross a long
/// repeat, and a length that is not a candidate leaves no doubt in the genotype: there one read may do.
class CandidateThreshold {
 public:
  PLAIT_HD CandidateThreshold(const Event& allele, RefView ref, int ploidy) : parts_(i64{100} * max_of(ploidy, 2)) {
    constexpr int kLongGap = 3;
    constexpr int kLongRepeat = 16;
    const bool is_gap = !allele.is_snp();
    if (is_gap && ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases) - allele.end() >= kLongRepeat)
      least_ = 1;
    if (allele.length() >= kLongGap) percent_ = 6;
    if (allele.length() > 0 && !is_gap) percent_ = 20;
  }

  [[nodiscard]] PLAIT_HD int reads_needed(int depth) const {
    return max_of(least_, static_cast<int>(((depth * percent_) + parts_ - 1) / parts_));
  }

  /// The greatest depth at which so many reads are enough; negative if there is none.
  [[nodiscard]] PLAIT_HD i64 deepest(int reads) const { return reads < least_ ? -1 : reads * parts_ / percent_; }

 private:
  int least_ = 2;
  i64 percent_ = 14;
  i64 parts_;
};

}  // namespace plait::reads
