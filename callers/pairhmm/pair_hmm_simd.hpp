#pragma once
// The pair-HMM on the CPU, with a different read in each lane of the widest vectors that the machine has.

#include <span>
#include <string>

#include "plait/detail/types/window_batch.hpp"

namespace plait::pairhmm {

/// The scaled fp32 sum of every pair.
void score_pairs(const PairBatchView& pairs, std::span<float> sums);

/// Unscaled fp64 sums of some reads against one haplotype, one for each of `reads`.
void score_fp64(const PairBatchView& pairs, std::span<const u32> reads, Bases haplotype, std::span<double> sums);

/// The instruction set in use, such as "AVX2".
std::string simd_target();

}  // namespace plait::pairhmm
