#pragma once

#include "callers/reads/filter.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::reads {

/// The options that decide which fragments are used.
struct ReadRules : ReadFilter {
  /// Whether unmarked PCR duplicates, which are fragments with the same two ends, count once.
  bool merge_duplicates = true;
  /// Fragments of a sample that may start at one position; 0 for any number.
  int max_per_start = 0;
};

/// The down-sampling depth. A fragment is kept while some part of the window that it covers is shallower than this.
PLAIT_HD constexpr int max_depth(int ploidy) { return 100 * max_of(ploidy, 2); }

/// An allele or soft clip (an empty event) is a candidate if it is in two reads, and in a percentage of one
/// chromosome's depth. That is lower for indels, which aligners hide, and lowest for long ones, which are rarely
/// errors. In a long repeat one read is enough: few reads span it, and a missed length would give an overconfident
/// genotype.
class CandidateThreshold {
 public:
  PLAIT_HD CandidateThreshold(const Event& allele, RefView ref, int ploidy) : parts_(i64{100} * max_of(ploidy, 2)) {
    constexpr int kLongGap = 3;
    constexpr int kLongRepeat = 16;
    const bool is_gap = !allele.is_snp();
    if (is_gap && ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases) - allele.end() >= kLongRepeat)
      least_ = 1;
    if (allele.length() >= kLongGap) percent_ = kLongGapPercent;
    if (allele.length() > 0 && !is_gap) percent_ = kSnpPercent;
  }

  [[nodiscard]] PLAIT_HD int reads_needed(int depth) const {
    return max_of(least_, static_cast<int>(((depth * percent_) + parts_ - 1) / parts_));
  }

  /// The greatest depth at which `reads` supporting reads are enough; negative if there is none.
  [[nodiscard]] PLAIT_HD i64 max_depth_for(int reads) const { return reads < least_ ? -1 : reads * parts_ / percent_; }

 private:
  static constexpr int kSnpPercent = 20;
  static constexpr int kShortGapOrClipPercent = 14;
  static constexpr int kLongGapPercent = 6;

  int least_ = 2;
  i64 percent_ = kShortGapOrClipPercent;
  i64 parts_;
};

}  // namespace plait::reads
