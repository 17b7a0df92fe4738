#pragma once

#include <type_traits>

#include "gpu/runtime/cuda_handles.cuh"

namespace plait::gpu::runtime {

/// The whole warp calls this together.
__device__ inline u32 warp_highest(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kWholeWarp, value);
#else
  for (int distance = kWarp / 2; distance > 0; distance /= 2)
    value = max_of(value, __shfl_xor_sync(kWholeWarp, value, distance));
  return value;
#endif
}

/// The same.
__device__ inline u32 warp_sum(u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kWholeWarp, value);
#else
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kWholeWarp, value, distance);
  return value;
#endif
}

/// The LaneGroup of the GPU: one warp, which is one row of its thread block.
struct WarpLanes {
  static constexpr int kWidth = kWarp;

  template <class F>
  __device__ void each(int count, F f) const {
    __syncwarp();
    // Most loops have only one or two iterations.
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < count; i += kWidth) f(i);
    __syncwarp();
  }

  template <class F>
  __device__ std::invoke_result_t<F> once(F f) const {  // NOLINT(modernize-use-nodiscard): it may return void
    __syncwarp();
    if constexpr (std::is_void_v<decltype(f())>) {
      if (threadIdx.x == 0) f();
      __syncwarp();
    } else {
      const int result = threadIdx.x == 0 ? f() : 0;
      __syncwarp();
      return __shfl_sync(kWholeWarp, result, 0);
    }
  }

  template <class F>
  [[nodiscard]] __device__ u64 highest(int count, F f) const {
    u64 best = 0;
    each(count, [&](int i) { best = max_of<u64>(best, f(i)); });
    const u32 upper = warp_highest(best >> 32);
    return (u64{upper} << 32) | warp_highest(best >> 32 == upper ? static_cast<u32>(best) : 0);
  }

  template <class F>
  [[nodiscard]] __device__ std::invoke_result_t<F, int> total(int count, F f) const {
    std::invoke_result_t<F, int> sums{};
    each(count, [&](int i) {
      const auto terms = f(i);
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k];
    });
    for (u32& sum : sums) sum = warp_sum(sum);
    return sums;
  }

  template <class F>
  [[nodiscard]] __device__ u32 which(int count, F f) const {
    __syncwarp();
    const bool passes = static_cast<int>(threadIdx.x) < count && f(static_cast<int>(threadIdx.x));
    __syncwarp();
    return __ballot_sync(kWholeWarp, passes);
  }

  __device__ static u32 add(u32& counter, u32 amount) { return atomicAdd(&counter, amount); }

  __device__ static void raise(u32& value, u32 to) { atomicMax(&value, to); }

  __device__ static u64 claim(u64& key, u64 from, u64 to) {
    return atomicCAS(reinterpret_cast<unsigned long long*>(&key), from, to);
  }
};

}  // namespace plait::gpu::runtime
