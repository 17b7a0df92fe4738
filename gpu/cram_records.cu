#include "callers/cram/cram_reader.hpp"
#include "gpu/cram_records.cuh"

namespace plait::gpu {

std::optional<bam::FoundRecords> rebuild_cram_records(runtime::GpuExecutor& executor,
                                                      const cram::CramRequest& request) {
  return cram::rebuild_records(executor, request);
}

}  // namespace plait::gpu
