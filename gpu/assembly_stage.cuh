#pragma once

#include "gpu/runtime.cuh"
#include "graph/assembler.hpp"

namespace plait::gpu {

/// What a window adds to each of the result's arrays, or after a scan, where its part of each begins.
struct OutputSizes {
  u32 events;
  u32 haplotypes;
  u32 haplotype_bases;
  u32 pairs;
};

/// The work lists of the two tiers.
struct TierCounters {
  u32 next_fast;
  u32 next_large;
  u32 large_count;
};

/// Assembles a batch on one stream, a warp to a window, and packs the results.
class AssemblyStage {
 public:
  AssemblyStage(const Stream& stream, int multiprocessors) : stream_(&stream), multiprocessors_(multiprocessors) {}

  /// `batch` is on the device, as is the result. Returns the number of pairs too, once the assembly has ended.
  std::pair<PairBatchView, u32> run(const WindowBatchView& batch, const AssemblySettings& settings);

  /// Queues the copies of everything in `result` but its sums.
  void download(BatchResult& result) const;

  /// Whether this build has code that the current card can run.
  static cudaError_t probe_kernels();

 private:
  std::span<const u32> largest_first(const WindowBatchView& batch);
  void assemble(const WindowBatchView& batch, const AssemblySettings& settings);
  OutputSizes place_outputs(const WindowBatchView& batch);

  const Stream* stream_;
  int multiprocessors_;
  DeviceArray<std::byte> cub_scratch_{*stream_};
  DeviceArray<u32> sort_arrays_{*stream_};
  DeviceArray<TierCounters> counters_{*stream_};
  DeviceArray<u32> large_windows_{*stream_};
  DeviceArray<graph::AssemblyScratch> scratch_{*stream_};
  DeviceArray<graph::Edge> large_tables_{*stream_};
  DeviceArray<graph::Assembly> assemblies_{*stream_};
  DeviceArray<OutputSizes> offsets_{*stream_};
  DeviceArray<WindowOutcome> outcomes_{*stream_};
  DeviceArray<Event> events_{*stream_};
  DeviceArray<PairGroup> groups_{*stream_};
  DeviceArray<u64> haplotype_events_{*stream_};
  DeviceArray<Extent> haplotypes_{*stream_};
  DeviceArray<u8> haplotype_bases_{*stream_};
};

}  // namespace plait::gpu
