#pragma once
// The assembler is written once, for a group of lanes that work on one window. A group offers:
//
//   kWidth               how many lanes it has
//   each(n, f)           f(0) ... f(n - 1), spread over the lanes in any order, between two barriers
//   once(f)              f() on one lane, between two barriers; every lane gets its int, if it returns one
//   highest(n, f)        the same as each, and every lane gets the highest u64 that f returned
//   add(counter, n)      an atomic addition that returns the old value
//   claim(key, from, to) an atomic compare-and-swap that returns the old value
//
// Code outside `each` and `once` runs on all lanes alike, and must only read shared state.
// The groups are SerialLanes here, WarpLanes in gpu/, and 32 lanes in shuffled order in the tests.

#include "plait/detail/base/portable.hpp"

namespace plait::graph {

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

  static u32 add(u32& counter, u32 amount) {
    const u32 old = counter;
    counter += amount;
    return old;
  }

  static u64 claim(u64& key, u64 from, u64 to) {
    const u64 old = key;
    if (old == from) key = to;
    return old;
  }
};

}  // namespace plait::graph
