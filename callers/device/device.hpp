#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/window_batch.hpp"
#include "plait/error.hpp"

namespace plait {

class Arena;
class TileStages;

struct DeviceRun {
  double wait_seconds = 0;
  double assemble_seconds = 0;
  double likelihood_seconds = 0;
  bool on_gpu = false;
};

/// A tile needs more of a card's memory than plait may take.
struct DeviceFull : Error {
  DeviceFull() : Error(Fault::kDevice, "GPU", "it has too little free memory", "Free some, or use --device cpu") {}
};

/// Where windows are assembled and scored. Every device gives the same bits. Any thread may call at any time.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  Device(Device&&) = delete;
  Device& operator=(Device&&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t peak_memory_bytes() const = 0;

  /// Assembles every window and scores its reads against its haplotypes. Throws DeviceFull, as lent steps do.
  virtual DeviceRun run(const WindowBatchView& batch, const AssemblySettings& settings, BatchResult& result) = 0;

  /// The second half of `run` alone, on haplotypes from elsewhere, for benchmarks and tests. Returns the seconds spent
  /// computing.
  virtual double score(const PairBatchView& pairs, std::span<float> sums) = 0;

  /// Waits for room to read one tile on the device; null for a device that has no memory of its own. Answers go into
  /// `results`, and outlive the loan.
  virtual std::unique_ptr<TileStages> lend_steps(Arena& results) = 0;
};

}  // namespace plait
