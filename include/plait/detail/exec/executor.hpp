#pragma once
// A step over a tile's reads is written once, for an executor: HostExecutor in src/ or GpuExecutor in gpu/. It offers:
//
//   keep<T>(n), scratch<T>(n), drop_scratch()   arrays in its memory, as an Arena gives them
//   zero(array)                                 clears an array, and returns it
//   put(array)                                  a host array in its memory; the host's must outlive the tile
//   lend(array)                                 the same, until drop_scratch()
//   get(array)                                  the reverse, for a kept array; it may be read after wait()
//   glance(array)                               the same for any array, until drop_scratch()
//   named(text)                                 shows profilers a range, while the result lives
//   each(n, f)                                  f(0) ... f(n - 1), in any order
//   each_team(n, f)                             f(i, team): a few lanes share item i
//   each_group<Scratch>(n, f)                   f(i, lanes, scratch), with lanes as in plait/detail/exec/lanes.hpp
//   scan(array)                                 exclusive sums, in place
//   sort<Order>(array)                          not stable. Order::key(item) gives an array of u64, the highest
//                                               first, and Order::kBits how many bits of each are used
//   sort_runs<Order>(array, starts)             the same, where the runs are in order among each other already
//
// Steps run one after the other. No result may depend on the order within one.

#include <cstring>
#include <type_traits>

#include "plait/detail/base/portable.hpp"

/// Marks the lambda of a step. nvcc must make no copy of it for the host: its closures are not laid out as the host
/// compiler's are, and the linker would mix the two.
#ifdef __CUDACC__
#define PLAIT_STEP __device__
#else
#define PLAIT_STEP
#endif

namespace plait {

/// Lanes without a barrier. An index always goes to the same lane, so a later loop may read what an earlier wrote
/// there.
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

/// Returns the old value. On the host a tile belongs to one thread.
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

/// Eight bytes from any address, the first lowest. The card reads up to eight more.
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

/// The first of `range` for which `is_before` is false, where it is true up to some index and false from there.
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

/// Waits for one value.
template <class Executor, class T>
std::remove_const_t<T> value_of(Executor& executor, T& value) {
  const auto fetched = executor.download_scratch(std::span<const T>(&value, 1));
  executor.wait();
  return fetched[0];
}

/// Scans an array whose last element is spare, and waits for the total.
template <class Executor, class T>
T scan_to_total(Executor& executor, std::span<T> counts) {
  executor.zero(counts.last(1));
  executor.scan(counts);
  return value_of(executor, counts.data()[counts.size() - 1]);
}

/// Takes any number of items, and keeps those that it has room for.
template <class T>
struct Collector {
  std::span<T> room;
  u32* count;

  PLAIT_HD void operator()(const T& item) const {
    const u32 index = atomic_add(*count, 1);
    if (index < room.size()) room[index] = item;
  }
};

/// What `step(collector)` gives, in scratch memory and in any order. It runs again if there are more than `guess`.
template <class T, class Executor, class Step>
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
