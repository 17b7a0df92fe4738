#pragma once
// The probabilities of a long read's gaps, from the repeat that they lie in and the qualities of its bases
// (docs/model.md, "Long reads").

#include "callers/model/error_model.hpp"

namespace plait::stages {

PLAIT_HD inline u8 extension_in(const model::GapTables& gaps, const model::LongReadErrors& errors, int period,
                                int units) {
  return period == 1 ? errors.homopolymer_extension[min_of(units, model::kMaxRepeatUnits)] : gaps.extension[period - 1];
}

/// One sample's libraries.
struct LibraryErrors {
  std::span<const model::GapTables> gaps;
  std::span<const model::LongReadErrors> long_reads;  ///< empty if it has only short reads
  int first_library = 0;

  [[nodiscard]] static LibraryErrors of(const model::ErrorModel& model, int sample) {
    return {model.gaps_of(sample), model.long_reads_of(sample), model.libraries_of(sample).begin};
  }

  /// The Phred-scaled probability that a long read of a library has this left-aligned gap by error, whatever its
  /// qualities.
  [[nodiscard]] PLAIT_HD int gap_phred(int library, const Event& gap, RefView ref) const {
    const model::GapTables& tables = gaps[library - first_library];
    const model::LongReadErrors& errors = long_reads[library - first_library];
    const Repeat repeat = repeat_of(gap.shifted(-ref.origin), ref.bases);
    const int places = phred_of(max_of(1, repeat.length));
    const int further = gap.length() - 1;
    if (repeat.period <= kMaxRepeatPeriod && repeat.length >= repeat.period + max_of(3, repeat.period)) {
      const int open = (gap.is_deletion() ? tables.deletion : tables.insertion)[repeat];
      return open + places + (further * extension_in(tables, errors, repeat.period, repeat.length / repeat.period));
    }
    return (gap.is_deletion() ? errors.predicted_deletion : errors.predicted_insertion).at(1, 0) + places +
           (further * errors.extension);
  }
};

/// Gives each base in `part` of `ref` the period and the units of the repeat over it that has the most gaps. Outside
/// repeats the units are 0.
PLAIT_HD inline void repeat_profile(const model::GapTables& gaps, Bases ref, Range part, u8* periods, u8* units) {
  const auto rarity = [&](int period, int copies) {
    return copies == 0 ? 2 * model::kDefaultGapOpen
                       : gaps.insertion.at(period, copies) + gaps.deletion.at(period, copies);
  };
  for (int pos = part.begin; pos < part.end; ++pos) periods[pos] = units[pos] = 0;
  each_repeat_over(ref, part, [&](Range range, int period) {
    const int copies = min_of(range.length() / period, model::kMaxRepeatUnits);
    for (int pos = max_of(range.begin, part.begin); pos < min_of(range.end, part.end); ++pos) {
      if (rarity(period, copies) >= rarity(periods[pos], units[pos])) continue;
      periods[pos] = period;
      units[pos] = copies;
    }
  });
}

/// A repeat's bases share its rate of gaps, `mean`, by their qualities. `by_quality` is what this base's predicts, and
/// `predicted` what the mean base's does. A fifth of the gaps come without a warning.
PLAIT_HD inline u8 opening_in_repeat(int mean, int by_quality, int predicted, int units) {
  const int kUnwarned = units >= KNOB(UL, 12) ? KNOB(U2, 7) : KNOB(U1, 7);
  const int kWarned = units >= KNOB(UL, 12) ? KNOB(W2, 1) : KNOB(W1, 1);
  const int one = mean + kUnwarned;
  const int other = mean + kWarned + by_quality - predicted;
  // The Phred value of the sum of two probabilities.
  const int apart = max_of(one - other, other - one);
  return max_of(1, min_of(one, other) - int{apart <= 1} - int{apart <= 3} - int{apart <= 9});
}

/// The insertion, deletion and extension penalties of the base at `offset` of `quals`, in a repeat of the profile.
PLAIT_HD inline std::array<u8, 3> gap_values(const model::GapTables& gaps, const model::LongReadErrors& errors,
                                             std::span<const u8> quals, int offset, int period, int units) {
  const u8 insertion = errors.insertion[quals[offset]];
  const u8 deletion = errors.deletion[min_of(quals[offset], quals[min_of(offset + 1, size_of(quals) - 1)])];
  if (units == 0) return {insertion, deletion, errors.extension};
  return {
      opening_in_repeat(gaps.insertion.at(period, units), insertion, errors.predicted_insertion.at(period, units),
                        units),
      opening_in_repeat(gaps.deletion.at(period, units), deletion, errors.predicted_deletion.at(period, units), units),
      extension_in(gaps, errors, period, units)};
}

}  // namespace plait::stages
