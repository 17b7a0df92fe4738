#pragma once

#include "plait/detail/types/window_batch.hpp"

namespace plait::graph {

/// Assembles every window on the calling thread, and fills all of `result` but the pair-HMM's sums.
void assemble_batch(const WindowBatchView& batch, const AssemblySettings& settings, BatchResult& result);

}  // namespace plait::graph
