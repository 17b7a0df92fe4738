#pragma once
// The arithmetic of the pair-HMM's forward algorithm (Durbin et al. 1998, in GATK's form; docs/model.md, "Pair-HMM").
// Every device follows it operation for operation. With m, i and d the match, insertion and deletion states, and i and
// d divided by their gap-opening probabilities, a cell takes five fused multiply-adds:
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

#include "plait/detail/types/window_batch.hpp"

namespace plait::pairhmm {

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

/// Error probabilities by Phred value.
template <class Real>
const std::array<Real, 256>& phred_table() {
  static const auto table = [] {
    constexpr int kMaxSamQuality = 93;
    std::array<Real, 256> errors;
    for (int phred = 0; phred < size_of(errors); ++phred) {
      errors[phred] = static_cast<Real>(std::pow(10.0, -min_of(phred, kMaxSamQuality) / 10.0));
    }
    return errors;
  }();
  return table;
}

/// Lower gap-opening values are raised to this, so that a match can always follow a match.
inline constexpr u8 kMinOpenQuality = 4;

/// The constants of one read base. A row with emissions of 1 and no transitions passes the start on unchanged: a read
/// that is shorter than its neighbours in a vector or a warp gets such rows on top, with the same result to the bit.
/// N matches every base.
template <class Real>
struct Row {
  Real match;
  Real mismatch;
  Real from_insertion;
  Real from_deletion;
  Real insertion_extend;
  Real deletion_extend;
};

template <class Real>
struct Errors {
  Real base;
  Real insertion;
  Real deletion;
  Real extension;
};

template <class Real>
[[gnu::always_inline]] PLAIT_HD inline Errors<Real> errors_at(const BaseColumnsView& columns, u32 at,
                                                              const Real* phreds) {
  return {phreds[columns.quals[at]], phreds[max_of(columns.insertion_quals[at], kMinOpenQuality)],
          phreds[max_of(columns.deletion_quals[at], kMinOpenQuality)], phreds[columns.extension_quals[at]]};
}

/// For a read's last base, `next` may be any base's. It has no branch, so that loops over it are vectorised.
template <class Real>
[[gnu::always_inline]] PLAIT_HD inline Row<Real> make_row(Errors<Real> here, Errors<Real> next, bool is_first,
                                                          bool is_last) {
  const Real gap = here.insertion + here.deletion;
  const Real entry = 1 - (is_first ? here.extension : gap);
  // The first row has no insertion state: it ignores what comes from above.
  const Real opened = is_first ? 0 : here.insertion;
  const Real close = (1 - next.extension) / (1 - (next.insertion + next.deletion));
  const Real goes_on = is_last ? 0 : 1;
  return {(1 - here.base) * entry,
          here.base * (Real{1} / 3) * entry,
          opened * (is_last ? 1 : close),
          here.deletion * close * goes_on,
          opened * next.extension / next.insertion * goes_on,
          here.extension};
}

}  // namespace plait::pairhmm
