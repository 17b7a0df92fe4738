#pragma once
// Assembly, genotyping and inflating are written once, for a group of lanes that share one item: a warp on the GPU
// (WarpLanes), one lane on the CPU (SerialLanes), and 32 lanes in shuffled order in the tests. Code outside `each` and
// `once` runs on all lanes alike, and may only read shared state. Code inside them may only read a lane's own
// variables.

#include <array>
#include <concepts>
#include <utility>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// Stands for the functor of a step in the concepts.
struct AnyStep {
  PLAIT_HD int operator()(auto&&... /*arguments*/) const { return 0; }
};

struct AnyCounts {
  PLAIT_HD std::array<u32, 1> operator()(int /*index*/) const { return {}; }
};

template <class L>
#ifdef __CUDA__  // The linter's clang checks a concept as host code, which may not call a warp's members.
concept LaneGroup = L::kWidth >= 1;
#else
concept LaneGroup = L::kWidth >= 1 && requires(const L lanes, int count, u32 counter, u64 key) {
  // Between two barriers: f(0) to f(count - 1) in any order, or f() on one lane, whose int, if any, all lanes get.
  lanes.each(count, AnyStep());
  { lanes.once(AnyStep()) } -> std::same_as<int>;
  // As `each`, and all lanes get the highest value that f returned.
  { lanes.highest(count, AnyStep()) } -> std::same_as<u64>;
  // As `each`, and all lanes get the sums of the arrays of u32 that f returned.
  { lanes.total(count, AnyCounts()) } -> std::same_as<std::array<u32, 1> >;
  // As `each` for at most kWidth items, and all lanes get a mask of those for which f returned true.
  { lanes.which(count, AnyStep()) } -> std::same_as<u32>;
  // Atomic addition and compare-and-swap. Both return the old value.
  { L::add(counter, 1) } -> std::same_as<u32>;
  { L::claim(key, key, key) } -> std::same_as<u64>;
  // An atomic maximum.
  L::raise(counter, 1);
};
#endif

/// The first index of `range` that passes the test; if none does, the greater of its ends.
template <LaneGroup Lanes, class Test>
PLAIT_HD int first_where(Lanes lanes, Range range, Test test) {
  for (int first = range.begin; first < range.end; first += Lanes::kWidth) {
    const u32 passed = lanes.which(min_of(Lanes::kWidth, range.end - first), [&](int i) { return test(first + i); });
    if (passed != 0) return first + lowest_bit(passed);
  }
  return max_of(range.begin, range.end);
}

/// A mask of the indices under `count`, which is at most 64, that pass the test.
template <LaneGroup Lanes, class Test>
PLAIT_HD u64 mask_where(Lanes lanes, int count, Test test) {
  u64 mask = 0;
  for (int first = 0; first < count; first += Lanes::kWidth)
    mask |= u64{lanes.which(min_of(Lanes::kWidth, count - first), [&](int i) { return test(first + i); })} << first;
  return mask;
}

template <LaneGroup Lanes, class Test>
PLAIT_HD int count_where(Lanes lanes, int count, Test test) {
  return static_cast<int>(lanes.total(count, [&](int i) { return std::array{test(i) ? 1U : 0U}; })[0]);
}

/// Calls `take(rank, index)` on some lane for each index under `count` that passes the test, and returns their number.
template <LaneGroup Lanes, class Test, class Take>
PLAIT_HD int each_where(Lanes lanes, int count, Test test, Take take) {
  int taken = 0;
  for (int first = 0; first < count; first += Lanes::kWidth) {
    const int items = min_of(Lanes::kWidth, count - first);
    const u32 passed = lanes.which(items, [&](int i) { return test(first + i); });
    lanes.each(items, [&](int i) {
      if (has_bit(passed, i)) take(taken + count_bits(passed & (bit(i) - 1)), first + i);
    });
    taken += count_bits(passed);
  }
  return taken;
}

struct SerialLanes {
  static constexpr int kWidth = 1;

  template <class F>
  void each(int count, F f) const {
    for (int i = 0; i < count; ++i) f(i);
  }

  template <class F>
  auto once(F f) const {  // NOLINT(modernize-use-nodiscard): it may return void
    return f();
  }

  template <class F>
  [[nodiscard]] u64 highest(int count, F f) const {
    u64 best = 0;
    for (int i = 0; i < count; ++i) best = max_of<u64>(best, f(i));
    return best;
  }

  template <class F>
  [[nodiscard]] auto total(int count, F f) const {
    decltype(f(0)) sums{};
    for (int i = 0; i < count; ++i) {
      const auto terms = f(i);
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += terms[k];
    }
    return sums;
  }

  template <class F>
  [[nodiscard]] u32 which(int count, F f) const {
    u32 mask = 0;
    for (int i = 0; i < count; ++i) mask |= (f(i) ? 1U : 0U) << i;
    return mask;
  }

  static u32 add(u32& counter, u32 amount) { return std::exchange(counter, counter + amount); }

  static void raise(u32& value, u32 to) { value = max_of(value, to); }

  static u64 claim(u64& key, u64 from, u64 to) {
    const u64 old = key;
    if (old == from) key = to;
    return old;
  }
};

}  // namespace plait
