#pragma once

#include <span>

#include "callers/pairhmm/pair_hmm.hpp"

namespace plait::pairhmm {

/// A likelihood floor of 10^-46 or more exceeds any sum that underflowed in fp32 by a factor of a million.
inline constexpr int kHidesUnderflow = 46;
inline constexpr double kHidingFloor = 1e6 * Scale<float>::kLeastTrusted / Scale<float>::kStart;
static_assert(kHidesUnderflow == 46 && kHidingFloor < 0.5e-46);

PLAIT_HD inline bool is_trusted(float sum) { return sum >= Scale<float>::kLeastTrusted; }

/// A likelihood is not divided by the haplotype's length, as GATK's is: that would favour deletions.
PLAIT_HD inline double likelihood_of(float sum, double floor) { return floor + (double{sum} / Scale<float>::kStart); }

/// Replaces each of a group's likelihoods whose sum fell out of fp32's range with one from fp64, which reaches 1e-301,
/// unless its read's floor hides it anyway. `floors` and `likelihoods` count from the group's start. Returns the cells
/// that were redone.
u64 redo_in_fp64(const PairBatchView& pairs, const PairGroup& group, std::span<const float> sums,
                 std::span<const double> floors, std::span<double> likelihoods);

}  // namespace plait::pairhmm
