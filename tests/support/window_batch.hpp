#pragma once

#include "plait/detail/types/window_batch.hpp"

namespace plait {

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

}  // namespace plait
