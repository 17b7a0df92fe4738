#pragma once
// A stage is written once, as steps over flat arrays, and runs on any executor. HostExecutor runs each step as a loop
// on the calling thread, and GpuExecutor as a kernel. Steps run one after the other, and no result may depend on the
// order of the items within a step.

#include <concepts>
#include <cstring>
#include <functional>
#include <type_traits>

#include "plait/detail/exec/lanes.hpp"

/// Marks the lambda of a step. nvcc must not also compile it for the host: its closures are laid out differently from
/// the host compiler's, and the linker would mix the two.
#ifdef __CUDACC__
#define PLAIT_STEP __device__
#else
#define PLAIT_STEP
#endif

namespace plait {

/// Writes its next bytes to the start of the room that it is given, and returns their number, or 0 at its end. The room
/// has kLeastRoom bytes, or all that may still come.
using ByteSource = std::function<std::size_t(std::span<u8>)>;
inline constexpr std::size_t kLeastRoom = std::size_t{1} << 20;

template <class E>
concept StepExecutor = LaneGroup<typename E::Lanes> && requires(E executor, std::size_t count, std::span<u32> array) {
  // Uninitialised arrays in its memory. A kept array lives as long as the tile, and a scratch one until drop_scratch.
  { executor.template keep<u32>(count) } -> std::same_as<std::span<u32>>;
  { executor.template scratch<u32>(count) } -> std::same_as<std::span<u32>>;
  executor.drop_scratch();
  // Frees the kept arrays and the downloads since the mark too.
  executor.set_mark();
  executor.rewind();
  { executor.zero(array) } -> std::same_as<std::span<u32>>;

  // Copies from and to the host, kept or scratch. The host executor copies nothing, so the source must live as long as
  // the copy is used. A download may be read after `wait`.
  { executor.upload(array) } -> std::same_as<std::span<const u32>>;
  { executor.upload_scratch(array) } -> std::same_as<std::span<const u32>>;
  { executor.download(array) } -> std::same_as<std::span<const u32>>;
  { executor.download_scratch(array) } -> std::same_as<std::span<const u32>>;
  executor.wait();
  // A scratch array of up to `count` bytes that a ByteSource writes piece by piece, which spares the GPU a copy.
  { executor.fill_scratch(count, ByteSource()) } -> std::same_as<std::span<const u8>>;

  // A step over `count` items: f(index) on one lane, f(index, team) on a few, or f(index, lanes, scratch) on a group.
  executor.each(count, AnyStep());
  executor.each_team(count, AnyStep());
  executor.template each_group<u32>(count, AnyStep());

  // Exclusive prefix sums, in place.
  executor.scan(array);
  // An unstable sort. Order::key(item) gives an array of u64, most significant first, and Order::kBits the bits used of
  // each. `sort_runs` is for runs that are already in order among each other, given by their starts and the length of
  // the longest.
  executor.template sort<AnyStep>(array);
  executor.template sort_runs<AnyStep>(array, array, count);
  // Names a range for profilers, for as long as the result lives.
  executor.named("stage");
};

/// A few lanes that share one item without barriers. An index always goes to the same lane, so a later loop may read
/// what an earlier one wrote at that index.
template <int kWidth>
struct Team {
  int lane = 0;

  template <class F>
  [[gnu::always_inline]] PLAIT_HD void each(Range indices, F f) const {
    for (int i = indices.begin + ((lane - indices.begin) & (kWidth - 1)); i < indices.end; i += kWidth) f(i);
  }

  PLAIT_HD void copy(const u8* from, int count, u8* to) const {
    if constexpr (kWidth == 1) {
      std::memcpy(to, from, count);
    } else {
      each({0, count}, [=](int i) { to[i] = from[i]; });
    }
  }
};

/// Whether `a` sorts before `b` in an order of `sort`.
template <class Order, class T>
PLAIT_HD bool sorts_before(const T& a, const T& b) {
  const auto first = Order::key(a);
  const auto second = Order::key(b);
  for (std::size_t word = 0; word + 1 < first.size(); ++word) {
    if (first[word] != second[word]) return first[word] < second[word];
  }
  return first.back() < second.back();
}

/// Returns the old value. It need not be atomic on the host, where a tile belongs to one thread.
template <class T>
PLAIT_HD T atomic_add(T& counter, std::type_identity_t<T> amount) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(u64)) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(&counter), amount);
  } else {
    return atomicAdd(&counter, amount);
  }
#else
  const T old = counter;
  counter += amount;
  return old;
#endif
}

PLAIT_HD inline void atomic_raise(int& value, int to) {
#ifdef __CUDA_ARCH__
  if (value < to) atomicMax(&value, to);
#else
  value = max_of(value, to);
#endif
}

/// Loads eight little-endian bytes from any address. The GPU reads up to eight more.
PLAIT_HD inline u64 load_word(const u8* bytes) {
#ifdef __CUDA_ARCH__
  const auto skipped = static_cast<u32>(reinterpret_cast<std::uintptr_t>(bytes) % sizeof(u64));
  const auto* words = reinterpret_cast<const u64*>(bytes - skipped);
  return (words[0] >> (8 * skipped)) | (words[1] << 1 << (63 - (8 * skipped)));
#else
  static_assert(std::endian::native == std::endian::little);
  u64 word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
#endif
}

/// The same where only `count` bytes belong to the array. The word's other bytes may have any value.
PLAIT_HD inline u64 load_bytes(const u8* bytes, int count) {
#ifndef __CUDA_ARCH__
  if (count < static_cast<int>(sizeof(u64))) {
    u64 word = 0;
    while (count > 0) word = (word << 8) | bytes[--count];
    return word;
  }
#endif
  return load_word(bytes);
}

/// As std::partition_point, over the indices of `range`.
template <class IsBefore>
PLAIT_HD u32 partition_point(Extent range, IsBefore is_before) {
  while (range.count > 0) {
    const u32 half = range.count / 2;
    range = is_before(range.first + half) ? Extent{range.first + half + 1, range.count - half - 1}
                                          : Extent{range.first, half};
  }
  return range.first;
}

template <class Container>
PLAIT_HD Extent whole(const Container& items) {
  return {0, static_cast<u32>(items.size())};
}

/// Downloads one value from the executor's memory, and waits for it.
template <StepExecutor Executor, class T>
std::remove_const_t<T> value_of(Executor& executor, T& value) {
  const auto fetched = executor.download_scratch(std::span<const T>(&value, 1));
  executor.wait();
  return fetched[0];
}

/// Scans an array whose last element is spare, and waits for the total.
template <StepExecutor Executor, class T>
T scan_to_total(Executor& executor, std::span<T> counts) {
  executor.zero(counts.last(1));
  executor.scan(counts);
  return value_of(executor, counts.data()[counts.size() - 1]);
}

/// An output list for parallel steps. It counts all items, but stores only those that fit in `room`.
template <class T>
struct Collector {
  std::span<T> room;
  u32* count;

  PLAIT_HD void operator()(const T& item) const {
    const u32 index = atomic_add(*count, 1);
    if (index < room.size()) room[index] = item;
  }
};

/// Returns the items that `step(collector)` emits, unordered and in scratch memory. It reruns if they exceed `guess`.
template <class T, StepExecutor Executor, class Step>
std::span<T> collect(Executor& executor, std::size_t guess, Step step) {
  while (true) {
    const Collector<T> collector{executor.template scratch<T>(guess),
                                 executor.zero(executor.template scratch<u32>(1)).data()};
    step(collector);
    guess = value_of(executor, *collector.count);
    if (guess <= collector.room.size()) return collector.room.first(guess);
  }
}

}  // namespace plait
