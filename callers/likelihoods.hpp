#pragma once

#include <span>

#include "plait/detail/window_batch.hpp"

namespace plait::hmm {

struct CellCounts {
  u64 scored = 0;  ///< read length times haplotype length, over all pairs
  u64 redone = 0;  ///< the same over the pairs that needed fp64
};

/// Turns a device's sums into likelihoods, each with its read's entry of `floors` added. A sum that fell out of
/// fp32's range is redone in fp64, which reaches 1e-301, unless the floor hides it anyway. A likelihood is not
/// divided by the haplotype's length, as GATK's is: that would favour deletions.
CellCounts to_likelihoods(const PairBatchView& pairs, std::span<const float> sums, std::span<const double> floors,
                          std::span<double> likelihoods);

}  // namespace plait::hmm
