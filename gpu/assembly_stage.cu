#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "gpu/assembly_stage.cuh"
#include "gpu/warp_lanes.cuh"

namespace plait::gpu {
namespace {

constexpr unsigned kBlock = 128;
/// The fast table's shared memory lets about this many warps live on a multiprocessor.
constexpr int kFastWarpsPerMultiprocessor = 6;
constexpr int kLargeWarpsPerMultiprocessor = 2;

struct AssemblyJob {
  WindowBatchView batch;
  AssemblySettings settings;
  std::span<const u32> order;
  std::span<u32> large_windows;
  TierCounters* counters;
  std::span<graph::AssemblyScratch> scratch;  ///< one for each block
  std::span<graph::Edge> large_tables;
  std::span<graph::Assembly> assemblies;
};

struct PackedOutputs {
  std::span<WindowOutcome> outcomes;
  std::span<Event> events;
  std::span<PairGroup> groups;
  std::span<u64> haplotype_events;
  std::span<Extent> haplotypes;
  std::span<u8> haplotype_bases;
};

struct AddSizes {
  PLAIT_HD OutputSizes operator()(const OutputSizes& a, const OutputSizes& b) const {
    return {a.events + b.events, a.haplotypes + b.haplotypes, a.haplotype_bases + b.haplotype_bases, a.pairs + b.pairs};
  }
};

__global__ void weigh_windows(std::span<const BatchWindow> windows, u32* weights, u32* indices) {
  const u32 index = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (index >= windows.size()) return;
  weights[index] = windows[index].slices.count * windows[index].ref.count;
  indices[index] = index;
}

/// Blocks take windows from a list until it is empty. The fast tier hands on those that outgrow its table.
template <bool kLarge>
__global__ __launch_bounds__(kWarp) void assemble_windows(const AssemblyJob job) {
  __shared__ std::array<graph::Edge, kLarge ? 1 : graph::kFastTableSlots> fast_table;
  const std::span<graph::Edge> table =
      kLarge ? job.large_tables.subspan(std::size_t{blockIdx.x} * graph::kLargeTableSlots, graph::kLargeTableSlots)
             : std::span<graph::Edge>(fast_table);
  const WarpLanes lanes;
  u32& next = kLarge ? job.counters->next_large : job.counters->next_fast;
  const int count = kLarge ? static_cast<int>(job.counters->large_count) : size_of(job.order);
  while (true) {
    const int turn = lanes.once([&] { return static_cast<int>(WarpLanes::add(next, 1)); });
    if (turn >= count) return;
    const u32 index = kLarge ? job.large_windows[turn] : job.order[turn];
    if (graph::assemble(lanes, job.batch[index], job.settings, table, job.scratch[blockIdx.x], job.assemblies[index])) {
      continue;
    }
    lanes.once([&] { job.large_windows[WarpLanes::add(job.counters->large_count, 1)] = index; });
  }
}

/// `sizes` has one element more than there are windows, which the scan turns into the totals.
__global__ void measure_outputs(std::span<const BatchWindow> windows, const graph::Assembly* assemblies,
                                OutputSizes* sizes) {
  const u32 index = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (index > windows.size()) return;
  OutputSizes size{};
  if (index < windows.size()) {
    const graph::Assembly& assembly = assemblies[index];
    size.events = assembly.event_count;
    size.haplotypes = assembly.haplotype_count;
    size.pairs = size.haplotypes * windows[index].slices.count;
    for (u32 h = 0; h < size.haplotypes; ++h) {
      size.haplotype_bases +=
          spelt_length(static_cast<int>(windows[index].ref.count), assembly.sorted_events(), assembly.haplotypes[h]);
    }
  }
  sizes[index] = size;
}

/// A warp to a window and a lane to a haplotype.
__global__ void pack_outputs(const WindowBatchView batch, const graph::Assembly* assemblies, const OutputSizes* offsets,
                             const PackedOutputs out) {
  static_assert(kMaxHaplotypes <= kWarp);
  const u32 index = blockIdx.x;
  const int lane = static_cast<int>(threadIdx.x);
  const graph::Assembly& assembly = assemblies[index];
  const OutputSizes at = offsets[index];
  const std::span<const Event> events = assembly.sorted_events();
  if (lane == 0) {
    out.outcomes[index] = {{at.events, static_cast<u32>(events.size())}, assembly.status};
    out.groups[index] = {
        batch.windows[index].slices, {at.haplotypes, static_cast<u32>(assembly.haplotype_count)}, at.pairs};
  }
  for (int event = lane; event < size_of(events); event += kWarp) out.events[at.events + event] = events[event];
  if (lane >= assembly.haplotype_count) return;

  const Bases ref = batch[index].ref;
  u32 first = at.haplotype_bases;
  for (int h = 0; h < lane; ++h) first += spelt_length(size_of(ref), events, assembly.haplotypes[h]);
  u32 next = first;
  spell(ref, {0, size_of(ref)}, events, assembly.haplotypes[lane],
        [&](u8 base) { out.haplotype_bases[next++] = base; });
  out.haplotypes[at.haplotypes + lane] = {first, next - first};
  out.haplotype_events[at.haplotypes + lane] = assembly.haplotypes[lane];
}

}  // namespace

cudaError_t AssemblyStage::probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, weigh_windows);
}

std::span<const u32> AssemblyStage::largest_first(const WindowBatchView& batch) {
  const std::size_t count = batch.windows.size();
  u32* weights = sort_arrays_.resize(4 * count).data();
  u32* indices = weights + (2 * count);
  weigh_windows<<<blocks_for(count, kBlock), kBlock, 0, stream_->get()>>>(batch.windows, weights, indices);
  check(cudaGetLastError(), "weighing windows");
  run_cub(cub_scratch_, "sorting windows", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(storage, bytes, weights, weights + count, indices, indices + count,
                                                     static_cast<int>(count), 0, 32, stream_->get());
  });
  return {indices + count, count};
}

void AssemblyStage::assemble(const WindowBatchView& batch, const AssemblySettings& settings) {
  const int count = size_of(batch.windows);
  const int fast_blocks = std::min(count, multiprocessors_ * kFastWarpsPerMultiprocessor);
  const int large_blocks = std::min(count, multiprocessors_ * kLargeWarpsPerMultiprocessor);
  const AssemblyJob job{batch,
                        settings,
                        largest_first(batch),
                        large_windows_.resize(count),
                        counters_.zeroed(1).data(),
                        scratch_.resize(fast_blocks),
                        large_tables_.resize(std::size_t{graph::kLargeTableSlots} * large_blocks),
                        assemblies_.resize(count)};
  assemble_windows<false><<<fast_blocks, kWarp, 0, stream_->get()>>>(job);
  check(cudaGetLastError(), "starting assembly");
  assemble_windows<true><<<large_blocks, kWarp, 0, stream_->get()>>>(job);
  check(cudaGetLastError(), "starting assembly of large windows");
}

OutputSizes AssemblyStage::place_outputs(const WindowBatchView& batch) {
  const int count = size_of(batch.windows) + 1;
  OutputSizes* offsets = offsets_.resize(count).data();
  measure_outputs<<<blocks_for(count, kBlock), kBlock, 0, stream_->get()>>>(batch.windows, assemblies_.span().data(),
                                                                            offsets);
  check(cudaGetLastError(), "measuring haplotypes");
  run_cub(cub_scratch_, "placing haplotypes", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScan(storage, bytes, offsets, offsets, AddSizes{}, OutputSizes{}, count,
                                          stream_->get());
  });
  // A copy into pageable memory would spin until the kernels end; this sleeps.
  stream_->wait("assembling");
  OutputSizes totals{};
  offsets_.download({&totals, 1}, count - 1);
  stream_->wait("assembling");
  return totals;
}

std::pair<PairBatchView, u32> AssemblyStage::run(const WindowBatchView& batch, const AssemblySettings& settings) {
  assemble(batch, settings);
  const OutputSizes totals = place_outputs(batch);
  const PackedOutputs out{outcomes_.resize(batch.windows.size()), events_.resize(totals.events),
                          groups_.resize(batch.windows.size()),   haplotype_events_.resize(totals.haplotypes),
                          haplotypes_.resize(totals.haplotypes),  haplotype_bases_.resize(totals.haplotype_bases)};
  pack_outputs<<<size_of(batch.windows), kWarp, 0, stream_->get()>>>(batch, assemblies_.span().data(),
                                                                     offsets_.span().data(), out);
  check(cudaGetLastError(), "spelling haplotypes");
  return {{batch.slices, batch.columns, out.groups, out.haplotypes, out.haplotype_bases}, totals.pairs};
}

void AssemblyStage::download(BatchResult& result) const {
  outcomes_.download_all(result.outcomes);
  events_.download_all(result.events);
  groups_.download_all(result.groups);
  haplotype_events_.download_all(result.haplotype_events);
  haplotypes_.download_all(result.haplotypes);
  haplotype_bases_.download_all(result.haplotype_bases);
}

}  // namespace plait::gpu
