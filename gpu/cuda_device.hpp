#pragma once

#include <memory>

#include "plait/detail/device.hpp"

namespace plait::gpu {

/// Opens the first visible card. Throws an Error with Fault::kDevice that says why there is none to use.
std::unique_ptr<Device> open_cuda_device();

}  // namespace plait::gpu
