#pragma once

#include "gpu/runtime.cuh"
#include "plait/detail/window_batch.hpp"

namespace plait::gpu {

/// Runs the pair-HMM on one stream: bins the reads by length, and starts a kernel for each bin.
class LikelihoodStage {
 public:
  explicit LikelihoodStage(const Stream& stream);

  /// `pairs` is on the device. Returns when the sums are done.
  void run(const PairBatchView& pairs, std::size_t pair_count);

  void download(std::span<float> sums) const { sums_.download(sums); }

 private:
  const Stream* stream_;
  DeviceArray<float> errors_{*stream_};
  DeviceArray<std::byte> cub_scratch_{*stream_};
  DeviceArray<u32> sort_arrays_{*stream_};
  DeviceArray<u32> bin_starts_{*stream_};
  DeviceArray<float> sums_{*stream_};
};

}  // namespace plait::gpu
