#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "callers/device/device.hpp"

namespace plait::gpu {

struct GpuOptions {
  int index = 0;  ///< among the visible GPUs
  /// This includes the driver's own memory. plait also stays within the memory that is free.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
};

/// One line for each visible GPU. Throws an Error with the reason if there is none.
std::vector<std::string> describe_gpus();

/// Throws an Error with the reason if the GPU is not usable.
std::unique_ptr<device::Device> open_gpu_device(const GpuOptions& options = {});

}  // namespace plait::gpu
