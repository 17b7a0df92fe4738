#include "gpu/kernels/assembly.cuh"
#include "graph/assembler.hpp"

namespace plait::gpu {
namespace {

constexpr int kTiers = size_of(graph::kTableSlots);
/// For each size of table. Shared memory bounds the first two, and the memory of a tile the others.
constexpr std::array<double, kTiers> kWarpsPerMultiprocessor = {8, 6, 4, 0.5};

/// The windows of a tier, and how many of them have been taken.
struct WorkList {
  u32* windows;
  u32 count;
  u32 taken;
};

struct AssemblyJob {
  WindowBatchView batch;
  AssemblySettings settings;
  WorkList* lists;                  ///< by tier
  graph::AssemblyScratch* scratch;  ///< one for each block
  graph::Edge* large_tables;
  graph::Assembly* assemblies;
};

/// What a window adds to each of the result's arrays, or after a scan, where its part of each begins.
struct OutputSizes {
  u32 events;
  u32 haplotypes;
  u32 haplotype_bases;
  u32 pairs;

  friend PLAIT_HD OutputSizes operator+(const OutputSizes& a, const OutputSizes& b) {
    return {a.events + b.events, a.haplotypes + b.haplotypes, a.haplotype_bases + b.haplotype_bases, a.pairs + b.pairs};
  }
};

struct Weighed {
  u32 weight;
  u32 window;
};

struct HeavierFirst {
  static constexpr std::array kBits = {32};
  __device__ static std::array<u64, 1> key(Weighed weighed) { return {~weighed.weight}; }
};

/// Blocks take windows from the tier's list until it is empty, and hand on those that outgrow its table.
template <bool kShared>
__global__ __launch_bounds__(kWarp) void assemble_windows(const __grid_constant__ AssemblyJob job, int tier,
                                                          std::size_t slots) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,bugprone-dynamic-static-initializers)
  extern __shared__ graph::Edge shared_table[];
  const std::span<graph::Edge> table(kShared ? shared_table : job.large_tables + (blockIdx.x * slots), slots);
  const WarpLanes lanes;
  WorkList& list = job.lists[tier];
  while (true) {
    const u32 turn = lanes.once([&] { return static_cast<int>(WarpLanes::add(list.taken, 1)); });
    if (turn >= list.count) return;
    const u32 index = list.windows[turn];
    if (graph::assemble(lanes, job.batch[index], job.settings, table, job.scratch[blockIdx.x], job.assemblies[index]))
      continue;
    WorkList& next = job.lists[tier + 1];
    lanes.once([&] { next.windows[WarpLanes::add(next.count, 1)] = index; });
  }
}

__device__ OutputSizes sizes_of(const BatchWindow& window, const graph::Assembly& assembly) {
  const auto haplotypes = static_cast<u32>(assembly.haplotype_count);
  OutputSizes size{static_cast<u32>(assembly.event_count), haplotypes, 0, haplotypes * window.slices.count};
  for (u32 h = 0; h < haplotypes; ++h)
    size.haplotype_bases +=
        haplotype_length(static_cast<int>(window.ref.count), assembly.sorted_events(), assembly.haplotypes[h]);
  return size;
}

/// A warp to a window and a lane to a haplotype.
__global__ void pack_outputs(const WindowBatchView batch, const graph::Assembly* assemblies, const OutputSizes* offsets,
                             const BatchResultOf<Span> out) {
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
  for (int h = 0; h < lane; ++h) first += haplotype_length(size_of(ref), events, assembly.haplotypes[h]);
  u32 next = first;
  apply_events(ref, {0, size_of(ref)}, events, assembly.haplotypes[lane],
               [&](u8 base) { out.haplotype_bases[next++] = base; });
  out.haplotypes[at.haplotypes + lane] = {first, next - first};
  out.haplotype_events[at.haplotypes + lane] = assembly.haplotypes[lane];
}

const graph::Assembly* run_tiers(GpuExecutor& executor, const WindowBatchView& batch, const AssemblySettings& settings,
                                 int multiprocessors) {
  const u32 count = batch.windows.size();
  std::array<WorkList, kTiers> lists{};
  for (WorkList& list : lists) list.windows = executor.scratch<u32>(count).data();
  lists[0].count = count;
  u32* order = lists[0].windows;
  const std::span<Weighed> weighed = executor.scratch<Weighed>(count);
  const BatchWindow* windows = batch.windows.data();
  executor.each(count, [=] __device__(u32 index) {
    weighed[index] = {windows[index].slices.count * windows[index].ref.count, index};
  });
  executor.sort<HeavierFirst>(weighed);
  executor.each(count, [=] __device__(u32 index) { order[index] = weighed[index].window; });

  const auto blocks = [&](int tier) {
    return clamp_to(static_cast<u32>(multiprocessors * kWarpsPerMultiprocessor[tier]), 1U, count);
  };
  const auto slots = [](int tier) { return static_cast<std::size_t>(graph::kTableSlots[tier]); };
  const AssemblyJob job{batch,
                        settings,
                        const_cast<WorkList*>(executor.upload_scratch(std::span<WorkList>(lists)).data()),
                        executor.scratch<graph::AssemblyScratch>(blocks(0)).data(),
                        executor.scratch<graph::Edge>(std::max(slots(2) * blocks(2), slots(3) * blocks(3))).data(),
                        executor.scratch<graph::Assembly>(count).data()};
  for (int tier = 0; tier < kTiers; ++tier) {
    if (slots(tier) <= graph::kFastTableSlots) {
      assemble_windows<true>
          <<<blocks(tier), kWarp, slots(tier) * sizeof(graph::Edge), executor.stream()>>>(job, tier, slots(tier));
    } else {
      assemble_windows<false><<<blocks(tier), kWarp, 0, executor.stream()>>>(job, tier, slots(tier));
    }
    GpuExecutor::check_launch();
  }
  return job.assemblies;
}

}  // namespace

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, pack_outputs);
}

BatchResultOf<Span> assemble_batch(GpuExecutor& executor, const WindowBatchView& batch,
                                   const AssemblySettings& settings, int multiprocessors) {
  const auto step = GpuExecutor::named("assemble");
  const std::span<const BatchWindow> windows = batch.windows;
  const graph::Assembly* assemblies = run_tiers(executor, batch, settings, multiprocessors);
  const std::span<OutputSizes> offsets = executor.scratch<OutputSizes>(windows.size() + 1);
  executor.each(windows.size(),
                [=] __device__(u32 index) { offsets[index] = sizes_of(windows[index], assemblies[index]); });
  const OutputSizes totals = scan_to_total(executor, offsets);
  const BatchResultOf<Span> out{executor.keep<WindowOutcome>(windows.size()),
                                executor.keep<Event>(totals.events),
                                executor.keep<PairGroup>(windows.size()),
                                executor.keep<u64>(totals.haplotypes),
                                executor.keep<Extent>(totals.haplotypes),
                                executor.keep<u8>(totals.haplotype_bases),
                                executor.keep<float>(totals.pairs)};
  pack_outputs<<<size_of(windows), kWarp, 0, executor.stream()>>>(batch, assemblies, offsets.data(), out);
  GpuExecutor::check_launch();
  executor.drop_scratch();
  return out;
}

}  // namespace plait::gpu
