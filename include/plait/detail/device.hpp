#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "plait/detail/window_batch.hpp"

namespace plait {

struct DeviceSeconds {
  double assemble = 0;
  double likelihoods = 0;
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

  /// Assembles every window and scores its reads against its haplotypes.
  virtual DeviceSeconds run(const WindowBatch& batch, const AssemblySettings& settings, BatchResult& result) = 0;

  /// The second half of `run` alone, on haplotypes from elsewhere. Returns the seconds spent computing.
  virtual double score(const PairBatchView& pairs, std::span<float> sums) = 0;
};

}  // namespace plait
