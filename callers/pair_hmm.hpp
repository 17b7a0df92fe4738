#pragma once
// The pair-HMM's arithmetic, which every device follows operation for operation. The model is GATK's. With
// M, I and D its match, insertion and deletion states, and I and D divided by the probability that opens them,
// a cell takes five fused multiply-adds:
//
//   m       = emission * through[row - 1][column - 1] + kFloor
//   through = d * from_deletion + (i * from_insertion + m)     on to the next row's match
//   i below = i * insertion_extend + m
//   d right = d * deletion_extend + m
//
// The result is `through` of the last row, summed from the first column to the last. kFloor keeps every value a
// normal number, so no device ever meets a denormal and none needs a flush mode.

#include <array>
#include <cmath>

#include "plait/detail/window_batch.hpp"

namespace plait::hmm {

template <class Real>
struct Scale;

template <>
struct Scale<float> {
  /// Leaves room for an insertion state divided by Q93.
  static constexpr float kStart = 0x1p90F;
  static constexpr float kFloor = 0x1p-120F;
  /// Above this, the floors of all cells of the largest pair add under 1e-4 of the result.
  static constexpr float kLeastTrusted = 0x1p-85F;
};

template <>
struct Scale<double> {
  static constexpr double kStart = 1;
  static constexpr double kFloor = 0x1p-1000;
};

/// Error probabilities by Phred value. Values above 93, the most that SAM can hold, count as 93.
template <class Real>
using PhredTable = std::array<Real, 256>;

template <class Real>
const PhredTable<Real>& phred_table() {
  static const PhredTable<Real> table = [] {
    PhredTable<Real> errors;
    for (int phred = 0; phred < size_of(errors); ++phred) {
      errors[phred] = static_cast<Real>(std::pow(10.0, -min_of(phred, 93) / 10.0));
    }
    return errors;
  }();
  return table;
}

/// Lower gap-opening values are raised to this, so that a match can always follow a match.
inline constexpr u8 kMinOpenQuality = 4;

/// The constants of one read base. The defaults make a row that passes the start on unchanged: a read that is
/// shorter than its neighbours in a vector or a warp gets such rows on top, with the same result to the bit.
template <class Real>
struct Row {
  Real match = 1;
  Real mismatch = 1;
  Real from_insertion = 0;
  Real from_deletion = 0;
  Real insertion_extend = 0;
  Real deletion_extend = 0;
  u8 base = kN;
};

template <class Real>
[[gnu::always_inline]] PLAIT_HD inline Row<Real> make_row(const BaseColumnsView& columns, Extent read, u32 index,
                                                          const Real* errors) {
  const auto insertion = [&](u32 at) { return errors[max_of(columns.insertion_quals[at], kMinOpenQuality)]; };
  const auto deletion = [&](u32 at) { return errors[max_of(columns.deletion_quals[at], kMinOpenQuality)]; };
  const auto stay = [&](u32 at) { return 1 - (insertion(at) + deletion(at)); };
  const auto extend = [&](u32 at) { return errors[columns.extension_quals[at]]; };

  const u32 here = read.first + index;
  const Real entry = index == 0 ? 1 - extend(here) : stay(here);
  const Real error = errors[columns.quals[here]];
  Row<Real> row;
  row.base = columns.bases[here];
  row.match = (1 - error) * entry;
  row.mismatch = error * (Real{1} / 3) * entry;
  row.deletion_extend = extend(here);
  // The first row has no insertion state: it ignores what comes from above.
  const Real opened = index == 0 ? 0 : insertion(here);
  row.from_insertion = opened;
  if (index + 1 < read.count) {
    const Real close = (1 - extend(here + 1)) / stay(here + 1);
    row.from_insertion = opened * close;
    row.from_deletion = deletion(here) * close;
    row.insertion_extend = opened * extend(here + 1) / insertion(here + 1);
  }
  return row;
}

/// Two bases match if their masks share a bit; N matches everything.
PLAIT_HD constexpr u32 base_mask(u8 base) { return base == kN ? 15U : 1U << base; }

}  // namespace plait::hmm
