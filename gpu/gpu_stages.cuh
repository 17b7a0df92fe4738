#pragma once

#include "gpu/runtime/queue_pool.cuh"

namespace plait::gpu {

/// Assembles and scores a batch. It and the result are on the card.
BatchResultView run_batch(GpuExecutor& executor, const WindowBatchView& batch, const AssemblySettings& settings,
                          int multiprocessors, DeviceRun& run);

/// The steps of one tile, whose reads stay on the card.
std::unique_ptr<TileStages> make_gpu_stages(QueuePool::Loan executor, int multiprocessors);

}  // namespace plait::gpu
