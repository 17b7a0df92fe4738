#pragma once

#include <span>

#include "callers/pairhmm/pair_hmm.hpp"

namespace plait::pairhmm {

/// A likelihood floor of 10^-46 or more exceeds any sum that underflowed in fp32 by a factor of a million.
inline constexpr int kHidesUnderflow = 46;

PLAIT_HD inline bool is_trusted(float sum) { return sum >= Scale<float>::kLeastTrusted; }

/// Turns a device's sums for one group into likelihoods, each with its read's entry of `floors` added; both count from
/// the group's start. A sum that fell out of fp32's range is redone in fp64, which reaches 1e-301, unless the floor
/// hides it anyway. Only then is `pairs` read. Returns the cells that were redone.
/// A likelihood is not divided by the haplotype's length, as GATK's is: that would favour deletions.
u64 to_likelihoods(const PairBatchView& pairs, const PairGroup& group, std::span<const float> sums,
                   std::span<const double> floors, std::span<double> likelihoods);

}  // namespace plait::pairhmm
