#include "gpu/kernels/kernels.cuh"

namespace plait::gpu::kernels {
namespace {

constexpr int kTiers = size_of(graph::kTableSlots);
/// For each table size. More would only take shared memory from the other tiles' kernels.
constexpr std::array<double, kTiers> kWarpsPerMultiprocessor = {4, 3, 0.5};

/// The windows of a tier, and how many of them have been taken.
struct WorkList {
  u32* windows;
  u32 count;
  u32 taken;
};

struct AssemblyJob {
  WindowBatchView batch;
  AssemblySettings settings;
  WorkList* lists;           ///< by tier
  graph::BulkScratch* bulk;  ///< one for each block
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

/// The haplotype search takes over what follows the graph's events.
struct SharedMemory {
  graph::GraphScratch graph;
  std::array<graph::Edge, graph::kFastTableSlots> table;
};
constexpr std::size_t kSearchOffset = sizeof(graph::EventList);
/// What a block needs if its table is in global memory.
constexpr std::size_t kSharedWithoutTable =
    max_of(sizeof(graph::GraphScratch), kSearchOffset + sizeof(graph::SearchScratch));
static_assert(kSearchOffset % alignof(graph::SearchScratch) == 0);
static_assert(offsetof(graph::GraphScratch, events) == 0 && kSharedWithoutTable <= sizeof(SharedMemory));

/// Blocks take windows from the tier's list until it is empty, and pass those that outgrow its table to the next tier.
template <bool kFast>
__global__ __launch_bounds__(runtime::kWarp) void assemble_tier(const __grid_constant__ AssemblyJob job, int tier,
                                                                std::size_t slots) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,bugprone-dynamic-static-initializers)
  extern __shared__ SharedMemory shared[];
  const graph::AssemblyMemory memory{
      {kFast ? shared->table.data() : job.large_tables + (blockIdx.x * slots), slots},
      &shared->graph,
      &job.bulk[blockIdx.x],
      reinterpret_cast<graph::SearchScratch*>(reinterpret_cast<std::byte*>(shared) + kSearchOffset)};
  const runtime::WarpLanes lanes;
  WorkList& list = job.lists[tier];
  while (true) {
    const u32 turn = lanes.once([&] { return static_cast<int>(runtime::WarpLanes::add(list.taken, 1)); });
    if (turn >= list.count) return;
    const u32 index = list.windows[turn];
    if (graph::assemble(lanes, job.batch[index], job.settings, memory, job.assemblies[index])) continue;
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
                        executor.scratch<graph::BulkScratch>(blocks(0)).data(),
                        executor.scratch<graph::Edge>(std::max(slots(1) * blocks(1), slots(2) * blocks(2))).data(),
                        executor.scratch<graph::Assembly>(count).data()};
  for (int tier = 0; tier < kTiers; ++tier) {
    const auto kernel = tier == 0 ? assemble_tier<true> : assemble_tier<false>;
    kernel<<<blocks(tier), runtime::kWarp, tier == 0 ? sizeof(SharedMemory) : kSharedWithoutTable, executor.stream()>>>(
        job, tier, slots(tier));
    runtime::GpuExecutor::check_launch();
  }
  return job.assemblies;
}

cudaError_t prepare_assembly() {
  return cudaFuncSetAttribute(assemble_tier<true>, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(SharedMemory));
}

}  // namespace plait::gpu::kernels
