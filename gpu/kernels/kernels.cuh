#pragma once

#include "gpu/runtime/gpu_executor.cuh"
#include "graph/assembler.hpp"

namespace plait::gpu::kernels {

/// Assembles each window of a batch on one warp. The batch and the result are in GPU memory, the result in scratch.
const graph::Assembly* assemble_windows(runtime::GpuExecutor& executor, const WindowBatchView& batch,
                                        const AssemblySettings& settings, int multiprocessors);

/// Runs the pair-HMM on arrays in GPU memory, with the reads binned by length.
void score_pairs(runtime::GpuExecutor& executor, const PairBatchView& pairs, std::span<float> sums);

/// Tests whether this build has code that the current GPU can run.
cudaError_t probe_kernels();

}  // namespace plait::gpu::kernels
