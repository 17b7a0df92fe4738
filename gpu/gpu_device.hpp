#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "callers/device/device.hpp"

namespace plait::gpu {

struct GpuOptions {
  int index = 0;  ///< among the visible cards
  /// With the driver's share. plait also keeps within what is free.
  std::size_t max_bytes = std::numeric_limits<std::size_t>::max();
};

/// A line on each visible card. Throws an Error that says why if there is none.
std::vector<std::string> describe_gpus();

/// Throws an Error that says why if the card is not usable.
std::unique_ptr<device::Device> open_gpu_device(const GpuOptions& options = {});

}  // namespace plait::gpu
