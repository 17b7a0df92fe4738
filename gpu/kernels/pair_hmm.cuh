#pragma once

#include "gpu/runtime/gpu_executor.cuh"
#include "plait/detail/types/window_batch.hpp"

namespace plait::gpu::kernels {

/// Runs the pair-HMM on arrays in GPU memory, with the reads binned by length.
void score_pairs(runtime::GpuExecutor& executor, const PairBatchView& pairs, std::span<float> sums);

}  // namespace plait::gpu::kernels
