#pragma once

#include <nvtx3/nvToolsExt.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "gpu/runtime/warp_lanes.cuh"
#include "plait/detail/exec/executor.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait::gpu::runtime {

inline constexpr int kBlock = 128;
inline constexpr int kTeamWidth = 8;
inline constexpr int kGroupsPerBlock = 2;

template <class F>
__global__ __launch_bounds__(kBlock) void run_each(u32 count, const __grid_constant__ F f) {
  const u32 index = (blockIdx.x * kBlock) + threadIdx.x;
  if (index < count) f(index);
}

template <class F>
__global__ __launch_bounds__(kBlock) void run_teams(u32 count, const __grid_constant__ F f) {
  const u32 index = (blockIdx.x * (kBlock / kTeamWidth)) + (threadIdx.x / kTeamWidth);
  if (index < count) f(index, Team<kTeamWidth>{static_cast<int>(threadIdx.x % kTeamWidth)});
}

template <class Scratch, class F>
__global__ __launch_bounds__(kWarp* kGroupsPerBlock) void run_groups(u32 count, const __grid_constant__ F f) {
  __shared__ std::array<Scratch, kGroupsPerBlock> scratch;
  const u32 index = (blockIdx.x * kGroupsPerBlock) + threadIdx.y;
  if (index < count) f(index, WarpLanes(), scratch[threadIdx.y]);
}

struct Plus {
  template <class T>
  PLAIT_HD T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// The executor of plait/detail/exec/executor.hpp that runs each step as a kernel, on its own stream.
class GpuExecutor : public Arena {
 public:
  using Team = plait::Team<kTeamWidth>;
  using Lanes = WarpLanes;

  GpuExecutor(GpuMemory& memory, std::size_t slab) : Arena(memory, slab, slab) {}

  /// Starts a tile. What `download` fetches goes into `results`.
  void start(Arena& results) {
    results_ = &results;
    downloaded_scratch_.clear();
    clear();
  }

  /// Ends the tile, even after an error.
  void stop() noexcept {
    cudaStreamSynchronize(stream());
    stream_.abandon();
    drop_pieces();
  }

  void drop_scratch() {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    Arena::drop_scratch();
    downloaded_scratch_.drop_scratch();
  }

  void set_mark() {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    for (Arena* arena : {static_cast<Arena*>(this), results_, &downloaded_scratch_}) arena->set_mark();
  }

  void rewind() {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    wait();
    for (Arena* arena : {static_cast<Arena*>(this), results_, &downloaded_scratch_}) arena->rewind();
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  void wait() { stream_.wait(); }

  template <class T>
  std::span<T> zero(std::span<T> items) {
    if (!items.empty()) check(cudaMemsetAsync(items.data(), 0, items.size_bytes(), stream()), "clearing memory");
    return items;
  }

  template <class T>
  std::span<const T> upload(std::span<T> items) {
    return stream_.upload(std::as_bytes(items), keep<std::remove_const_t<T>>(items.size()));
  }

  template <class T>
  std::span<const T> upload_scratch(std::span<T> items) {
    return stream_.upload(std::as_bytes(items), scratch<std::remove_const_t<T>>(items.size()));
  }

  template <class T>
  std::span<const T> download(std::span<T> items) {
    return stream_.download(std::as_bytes(items), results_->keep<std::remove_const_t<T>>(items.size()));
  }

  template <class T>
  std::span<const T> download_scratch(std::span<T> items) {
    return stream_.download(std::as_bytes(items), downloaded_scratch_.scratch<std::remove_const_t<T>>(items.size()));
  }

  std::span<const u8> fill_scratch(std::size_t most, const ByteSource& source) {
    return stream_.fill(scratch<u8>(most), source);
  }

  class Named {
   public:
    explicit Named(const char* name) { nvtxRangePushA(name); }
    Named(const Named&) = delete;
    Named& operator=(const Named&) = delete;
    ~Named() { nvtxRangePop(); }
  };
  static Named named(const char* name) { return Named(name); }

  template <class F>
  void each(std::size_t count, F f) {
    if (count > 0) run_each<<<blocks_for(count, kBlock), kBlock, 0, stream()>>>(count, f);
    check_launch();
  }

  template <class F>
  void each_team(std::size_t count, F f) {
    if (count > 0) run_teams<<<blocks_for(count, kBlock / kTeamWidth), kBlock, 0, stream()>>>(count, f);
    check_launch();
  }

  template <class Scratch, class F>
  void each_group(std::size_t count, F f) {
    if (count > 0)
      run_groups<Scratch><<<blocks_for(count, kGroupsPerBlock), dim3(kWarp, kGroupsPerBlock), 0, stream()>>>(count, f);
    check_launch();
  }

  /// Starts a kernel that fills the GPU for long. It yields to the other tiles' kernels, which would queue behind it.
  template <class... Parameters>
  void launch_yielding(void (*kernel)(Parameters...), u32 blocks, dim3 threads,
                       const std::type_identity_t<Parameters>&... arguments) {
    cudaLaunchAttribute lowest{};
    lowest.id = cudaLaunchAttributePriority;
    const cudaLaunchConfig_t config{blocks, threads, 0, stream(), &lowest, 1};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "starting a kernel");
  }

  template <class T>
  void scan(std::span<T> items) {
    run_cub([&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveScan(storage, bytes, items.data(), items.data(), Plus(), T{}, size_of(items),
                                            stream());
    });
  }

  /// A radix sort, key word by key word from the least significant. CUB's merge sort is not used, because in CUDA 13.0
  /// it has a race between its kernels on Hopper GPUs (NVIDIA/cccl, report 5297).
  template <class Order, class T>
  void sort(std::span<T> items) {
    const std::size_t count = items.size();
    if (count < 2) return;
    cub::DoubleBuffer<u64> keys(scratch<u64>(count).data(), scratch<u64>(count).data());
    cub::DoubleBuffer<u32> indices(scratch<u32>(count).data(), scratch<u32>(count).data());
    T* unsorted = scratch<T>(count).data();
    u32* first_indices = indices.Current();
    each(count, [=] __device__(u32 i) {
      first_indices[i] = i;
      unsorted[i] = items[i];
    });
    for (int word = size_of(Order::kBits) - 1; word >= 0; --word) {
      u64* words = keys.Current();
      const u32* order = indices.Current();
      each(count, [=] __device__(u32 i) { words[i] = Order::key(items[order[i]])[word]; });
      run_cub([&](void* storage, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, indices, static_cast<int>(count), 0,
                                               Order::kBits[word], stream());
      });
    }
    const u32* order = indices.Current();
    each(count, [=] __device__(u32 i) { items[i] = unsorted[order[i]]; });
  }

  /// In short runs each item counts those before it, which takes two kernels where a radix sort takes dozens.
  template <class Order, class T>
  void sort_runs(std::span<T> items, std::span<const u32> starts, std::size_t longest) {
    constexpr std::size_t kLongestCounted = 1024;
    if (longest > kLongestCounted) {
      sort<Order>(items);
      return;
    }
    T* unsorted = scratch<T>(items.size()).data();
    each(items.size(), [=] __device__(u32 i) { unsorted[i] = items[i]; });
    each(items.size(), [=] __device__(u32 i) {
      const u32 run = partition_point(whole(starts), [&](u32 next) { return starts[next] <= i; }) - 1;
      const T own = unsorted[i];
      u32 rank = starts[run];
      for (u32 other = rank; other < i; ++other) rank += sorts_before<Order>(own, unsorted[other]) ? 0 : 1;
      for (u32 other = i + 1, end = starts[run + 1]; other < end; ++other)
        rank += sorts_before<Order>(unsorted[other], own) ? 1 : 0;
      items[rank] = own;
    });
  }

  /// `call(storage, bytes)` runs once to ask for its scratch size, and once to do the work.
  template <class Call>
  void run_cub(Call call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes), "sizing a scan or sort");
    check(call(scratch<std::byte>(bytes).data(), bytes), "starting a scan or sort");
  }

  static void check_launch() { check(cudaGetLastError(), "starting a kernel"); }

 private:
  Stream stream_;
  Arena downloaded_scratch_ = host_arena();
  Arena* results_ = nullptr;
};

}  // namespace plait::gpu::runtime
