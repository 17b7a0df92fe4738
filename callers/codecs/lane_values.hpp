#pragma once
// Values that each of 32 lanes keeps to itself, and the ways in which the lanes compare them. On the GPU these are
// registers and warp instructions. Nothing here is a barrier for memory, and all lanes must call these functions alike.

#include <array>

#include "plait/detail/exec/lanes.hpp"

namespace plait::codecs {

inline constexpr int kLanes = 32;

template <class T>
class PerLane {
 public:
  /// Only that lane may ask.
  PLAIT_HD T& operator[](int lane) { return values_[lane % kStored]; }

 private:
#ifdef __CUDA_ARCH__
  static constexpr int kStored = 1;
#else
  static constexpr unsigned kStored = kLanes;
#endif
  std::array<T, kStored> values_{};
};

/// Calls f(lane) on each of these lanes.
template <LaneGroup Lanes, class F>
PLAIT_HD void on_lanes([[maybe_unused]] Lanes lanes, Range which, F f) {
#ifdef __CUDA_ARCH__
  static_assert(Lanes::kWidth == kLanes);
  if (const int lane = static_cast<int>(threadIdx.x % kLanes); which.contains(lane)) f(lane);
#else
  lanes.each(which.length(), [&](int index) { f(which.begin + index); });
#endif
}

/// As `on_lanes`, and returns a bit for each lane on which f is true.
template <LaneGroup Lanes, class F>
PLAIT_HD u32 vote(Lanes lanes, Range which, F f) {
  u32 votes = 0;
#ifdef __CUDA_ARCH__
  on_lanes(lanes, which, [&](int lane) { votes = f(lane) ? 1 : 0; });
  return __ballot_sync(~0U, votes);
#else
  on_lanes(lanes, which, [&](int lane) { votes |= (f(lane) ? 1U : 0U) << lane; });
  return votes;
#endif
}

/// As `vote`, for a test that touches no memory. A GPU runs it on all lanes, which spares it a branch.
template <LaneGroup Lanes, class F>
PLAIT_HD u32 vote_on_registers([[maybe_unused]] Lanes lanes, Range which, F f) {
#ifdef __CUDA_ARCH__
  const int lane = static_cast<int>(threadIdx.x % kLanes);
  return __ballot_sync(~0U, f(lane) && which.contains(lane));
#else
  return vote(lanes, which, f);
#endif
}

PLAIT_HD inline u32 count_votes(u32 votes) {
#ifdef __CUDA_ARCH__
  return __popc(votes);
#else
  return std::popcount(votes);
#endif
}

PLAIT_HD inline u32 votes_before(u32 votes, int lane) { return count_votes(votes & ((1U << lane) - 1)); }

/// The lanes that have an item, if the first lane has item `first` of `count`.
PLAIT_HD inline Range lanes_from(u32 first, u32 count) {
  return {0, static_cast<int>(min_of<u32>(kLanes, count - first))};
}

/// Replaces each lane's value with the sum of those before it, and returns the sum of all.
PLAIT_HD inline u32 sum_before(PerLane<u32>& values) {
#ifdef __CUDA_ARCH__
  u32 sum = values[0];
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const u32 other = __shfl_up_sync(~0U, sum, distance);
    if (static_cast<int>(threadIdx.x % kLanes) >= distance) sum += other;
  }
  values[0] = sum - values[0];
  return __shfl_sync(~0U, sum, kLanes - 1);
#else
  u32 sum = 0;
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = std::exchange(sum, sum + values[lane]);
  return sum;
#endif
}

/// After this, each lane sees what the others wrote to memory.
template <LaneGroup Lanes>
PLAIT_HD void barrier(Lanes lanes) {
  lanes.once([] {});
}

/// Calls take(rank, index) for each index under `count` that is chosen, and returns their number.
template <LaneGroup Lanes, class IsChosen, class Take>
PLAIT_HD u32 each_chosen(Lanes lanes, u32 count, IsChosen is_chosen, Take take) {
  u32 found = 0;
  for (u32 first = 0; first < count; first += kLanes) {
    const Range active = lanes_from(first, count);
    const u32 chosen = vote(lanes, active, [&](int lane) { return is_chosen(first + lane); });
    on_lanes(lanes, active, [&](int lane) {
      if (has_bit(chosen, lane)) take(found + votes_before(chosen, lane), first + lane);
    });
    found += count_votes(chosen);
  }
  return found;
}

}  // namespace plait::codecs
