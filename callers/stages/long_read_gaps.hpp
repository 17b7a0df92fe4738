#pragma once
// Looks up how likely a long read's gaps are, by the repeat that they lie in (docs/model.md, "Long reads").

#include "callers/model/error_model.hpp"

namespace plait::stages {

/// One sample's libraries.
struct LibraryErrors {
  std::span<const model::GapTables> gaps;
  std::span<const model::LongReadPenalties> long_reads;  ///< empty if it has only short reads
  int first_library = 0;

  [[nodiscard]] static LibraryErrors of(const model::ErrorModel& model, int sample) {
    return {model.gaps_of(sample), model.long_reads_of(sample), model.libraries_of(sample).begin};
  }

  /// The Phred-scaled probability that a long read of a library has this left-aligned gap by error, whatever its
  /// qualities.
  [[nodiscard]] PLAIT_HD int gap_phred(int library, const Event& gap, RefView ref) const {
    const model::GapTables& tables = gaps[library - first_library];
    const model::LongReadPenalties& own = long_reads[library - first_library];
    const Repeat repeat = repeat_of(gap.shifted(-ref.origin), ref.bases);
    const bool in_repeat =
        repeat.period <= kMaxRepeatPeriod && repeat.length >= repeat.period + max_of(3, repeat.period);
    int open = gap.is_deletion() ? own.mean_deletion : own.mean_insertion;
    if (in_repeat) open = (gap.is_deletion() ? tables.deletion : tables.insertion)[repeat];
    // The gap may open at any base of the repeat.
    return open + phred_of(max_of(1, repeat.length)) +
           ((gap.length() - 1) * own.extension[in_repeat ? model::LongReadPenalties::class_of(repeat) : 0]);
  }
};

/// Gives each base in `part` of `ref` the class of the repeat over it that has the most gaps. `rarities` is scratch.
PLAIT_HD inline void repeat_profile(const model::GapTables& gaps, Bases ref, Range part, u8* classes, u8* rarities) {
  for (int pos = part.begin; pos < part.end; ++pos) classes[pos] = 0;
  for (int pos = part.begin; pos < part.end; ++pos) rarities[pos] = 2 * model::kDefaultGapOpen;
  each_repeat_over(ref, part, [&](Range range, int period) {
    const Repeat repeat{period, range.length()};
    const int rarity = gaps.insertion[repeat] + gaps.deletion[repeat];
    const int own = model::LongReadPenalties::class_of(repeat);
    for (int pos = max_of(range.begin, part.begin); pos < min_of(range.end, part.end); ++pos) {
      if (rarity >= rarities[pos]) continue;
      classes[pos] = own;
      rarities[pos] = rarity;
    }
  });
}

}  // namespace plait::stages
