#pragma once

#include <memory>

#include "callers/device/tile_stages.hpp"

namespace plait {

/// The steps of a tile on the calling thread, with windows scored by a device.
class HostSteps : public TileStages {
 public:
  /// Starts a tile from reads that are loaded, and that outlive it.
  virtual void take(const TileReads& tile) = 0;

  /// Whether a batch that is too large for the device is scored on the CPU, as at first, or throws DeviceFull.
  virtual void let_cpu_help(bool helps) = 0;
};

std::unique_ptr<HostSteps> make_host_steps(Device& device);

}  // namespace plait
