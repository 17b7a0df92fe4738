#pragma once

#include "gpu/runtime/gpu_executor.cuh"

namespace plait::gpu {

/// Assembles a batch, a warp to a window. The batch and the result are on the card. The sums have their size, but no
/// values.
BatchResultOf<Span> assemble_batch(GpuExecutor& executor, const WindowBatchView& batch,
                                   const AssemblySettings& settings, int multiprocessors);

/// Whether this build has code that the current card can run.
cudaError_t probe_kernels();

}  // namespace plait::gpu
