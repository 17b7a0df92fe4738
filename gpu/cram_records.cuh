#pragma once

#include "callers/bam/record_finder.hpp"
#include "callers/cram/cram_request.hpp"
#include "gpu/runtime/gpu_executor.cuh"

namespace plait::gpu {

/// cram::rebuild_records on the GPU. Its kernels are compiled apart from those of the other stages.
std::optional<bam::FoundRecords> rebuild_cram_records(runtime::GpuExecutor& executor, const cram::CramRequest& request);

}  // namespace plait::gpu
