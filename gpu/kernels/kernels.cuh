#pragma once

#include "callers/calls/window_call.hpp"
#include "gpu/runtime/gpu_executor.cuh"
#include "graph/assembler.hpp"

namespace plait::gpu::kernels {

/// Assembles each window of a batch on one warp. The batch and the result are in GPU memory, the result in scratch.
const graph::Assembly* assemble_windows(runtime::GpuExecutor& executor, const WindowBatchView& batch,
                                        const AssemblySettings& settings, int multiprocessors);

/// Runs the pair-HMM on arrays in GPU memory, with the reads binned by length.
void score_pairs(runtime::GpuExecutor& executor, const PairBatchView& pairs, std::span<float> sums);

/// Genotypes each window of a job on one warp. There must be a window.
void call_windows(runtime::GpuExecutor& executor, const calls::CallJob& job, int multiprocessors);

/// These give the kernels their shared memory and their stacks on the current GPU, so that no tile finds the memory
/// gone. They fail if this build has no code that the GPU can run.
cudaError_t prepare_assembly();
cudaError_t prepare_genotyping();

}  // namespace plait::gpu::kernels
