#pragma once

#include <memory>

#include "callers/device/device.hpp"

namespace plait {

/// Runs each batch on the thread that asks.
std::unique_ptr<Device> open_cpu_device();

}  // namespace plait
