#include "gpu/kernels/kernels.cuh"

namespace plait::gpu::kernels {
namespace {

constexpr int kWarpsPerMultiprocessor = 4;
/// A window's small arrays are in shared memory, as far as this goes.
constexpr std::size_t kQuickBytes = std::size_t{8} << 10;
/// The workspaces of all warps may take one of so many parts of the tile's memory.
constexpr std::size_t kSlabParts = 5;
/// A window with this many haplotypes takes many times as long as most, and must not be left to the end.
constexpr u32 kManyHaplotypes = 8;

/// Blocks take turns until none is left: first for the windows with many haplotypes, and then for the others. A block
/// whose workspace is too small ends, and leaves its window to the host. If all blocks end so, the host gets the rest
/// too.
__global__ __launch_bounds__(runtime::kWarp) void call_in_turn(const __grid_constant__ calls::CallJob job,
                                                               std::byte* workspaces, u32* turns) {
  alignas(Workspace::kAlignment) __shared__ std::array<std::byte, kQuickBytes> quick;
  const runtime::WarpLanes lanes;
  const Workspace memory(quick, {workspaces + (blockIdx.x * job.workspace_bytes), job.workspace_bytes});
  const auto count = static_cast<u32>(job.windows.size());
  while (true) {
    const u32 turn = lanes.once([&] { return static_cast<int>(runtime::WarpLanes::add(*turns, 1)); });
    if (turn >= 2 * count) return;
    const u32 index = turn % count;
    if ((job.scores.result.groups[index].haplotypes.count >= kManyHaplotypes) == (turn < count))
      calls::call_window(lanes, memory, job, index);
  }
}

}  // namespace

void call_windows(runtime::GpuExecutor& executor, const calls::CallJob& job, int multiprocessors) {
  const std::size_t blocks =
      std::min({job.windows.size(), 1 + (executor.slab_bytes() / kSlabParts / job.workspace_bytes),
                static_cast<std::size_t>(multiprocessors) * kWarpsPerMultiprocessor});
  call_in_turn<<<blocks, runtime::kWarp, 0, executor.stream()>>>(
      job, executor.scratch<std::byte>(blocks * job.workspace_bytes).data(),
      executor.zero(executor.scratch<u32>(1)).data());
  runtime::GpuExecutor::check_launch();
}

cudaError_t prepare_genotyping() {
  cudaFuncAttributes needs{};
  const cudaError_t status = cudaFuncGetAttributes(&needs, call_in_turn);
  return status != cudaSuccess ? status : cudaDeviceSetLimit(cudaLimitStackSize, needs.localSizeBytes);
}

}  // namespace plait::gpu::kernels
