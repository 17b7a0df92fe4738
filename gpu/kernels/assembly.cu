#include "gpu/kernels/kernels.cuh"

namespace plait::gpu::kernels {
namespace {

constexpr int kTiers = size_of(graph::kTableSlots);
/// For each table size. Shared memory limits the first two, and a tile's memory budget the others.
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

struct WindowCost {
  u32 cells;
  u32 window;
};

struct CostliestFirst {
  static constexpr std::array kBits = {32};
  __device__ static std::array<u64, 1> key(WindowCost costs) { return {~costs.cells}; }
};

/// Blocks take windows from the tier's list until it is empty, and pass those that outgrow its table to the next tier.
template <bool kShared>
__global__ __launch_bounds__(runtime::kWarp) void assemble_tier(const __grid_constant__ AssemblyJob job, int tier,
                                                                std::size_t slots) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,bugprone-dynamic-static-initializers)
  extern __shared__ graph::Edge shared_table[];
  const std::span<graph::Edge> table(kShared ? shared_table : job.large_tables + (blockIdx.x * slots), slots);
  const runtime::WarpLanes lanes;
  WorkList& list = job.lists[tier];
  while (true) {
    const u32 turn = lanes.once([&] { return static_cast<int>(runtime::WarpLanes::add(list.taken, 1)); });
    if (turn >= list.count) return;
    const u32 index = list.windows[turn];
    if (graph::assemble(lanes, job.batch[index], job.settings, table, job.scratch[blockIdx.x], job.assemblies[index]))
      continue;
    WorkList& next = job.lists[tier + 1];
    lanes.once([&] { next.windows[runtime::WarpLanes::add(next.count, 1)] = index; });
  }
}

}  // namespace

const graph::Assembly* assemble_windows(runtime::GpuExecutor& executor, const WindowBatchView& batch,
                                        const AssemblySettings& settings, int multiprocessors) {
  const u32 count = batch.windows.size();
  if (count == 0) return nullptr;
  std::array<WorkList, kTiers> lists{};
  for (WorkList& list : lists) list.windows = executor.scratch<u32>(count).data();
  lists[0].count = count;
  u32* order = lists[0].windows;
  const std::span<WindowCost> costs = executor.scratch<WindowCost>(count);
  const BatchWindow* windows = batch.windows.data();
  executor.each(count, [=] __device__(u32 index) {
    costs[index] = {windows[index].slices.count * windows[index].ref.count, index};
  });
  executor.sort<CostliestFirst>(costs);
  executor.each(count, [=] __device__(u32 index) { order[index] = costs[index].window; });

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
      assemble_tier<true><<<blocks(tier), runtime::kWarp, slots(tier) * sizeof(graph::Edge), executor.stream()>>>(
          job, tier, slots(tier));
    } else {
      assemble_tier<false><<<blocks(tier), runtime::kWarp, 0, executor.stream()>>>(job, tier, slots(tier));
    }
    runtime::GpuExecutor::check_launch();
  }
  return job.assemblies;
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, assemble_tier<true>);
}

}  // namespace plait::gpu::kernels
