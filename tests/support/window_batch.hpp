#pragma once

#include "callers/device/device.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "plait/detail/types/window_batch.hpp"

namespace plait::test {

using BaseColumns = BaseColumnsOf<Buffer>;

/// Owns the arrays of a batch that is not cut from a tile.
struct WindowBatch {
  Buffer<BatchWindow> windows;
  Buffer<u8> ref;
  Buffer<Slice> slices;
  Buffer<Event> seeds;
  BaseColumns columns;

  [[nodiscard]] WindowBatchView view() const { return {windows, ref, slices, seeds, view_of(columns)}; }
};

using BatchResult = BatchResultOf<Buffer>;

inline BatchResult assemble_and_score(device::Device& device, const WindowBatchView& batch,
                                      const AssemblySettings& settings) {
  Arena memory = host_arena();
  const BatchResultView result = device.start_tile(memory)->assemble_and_score(batch, settings);
  const auto copy = []<class T>(std::span<const T> array) { return Buffer<T>(array.begin(), array.end()); };
  return {copy(result.outcomes),   copy(result.events),          copy(result.groups), copy(result.haplotype_events),
          copy(result.haplotypes), copy(result.haplotype_bases), copy(result.sums)};
}

}  // namespace plait::test
