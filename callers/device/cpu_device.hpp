#pragma once

#include <memory>

#include "callers/device/device.hpp"

namespace plait::device {

/// Runs each tile's stages on the thread that asks for them.
std::unique_ptr<Device> open_cpu_device();

}  // namespace plait::device
