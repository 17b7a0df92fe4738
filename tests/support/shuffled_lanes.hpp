#pragma once

#include <numeric>
#include <vector>

#include "plait/detail/exec/lanes.hpp"
#include "tests/support/random.hpp"

namespace plait::test {

/// A group as wide as a warp, whose lanes run in random order.
struct ShuffledLanes : SerialLanes {
  static constexpr int kWidth = 32;
  Random* random;

  /// Each lane takes its own items in order, but a random one moves at each step.
  template <class F>
  void each(int count, F f) const {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    std::vector<int> next(std::min(count, kWidth));
    std::iota(next.begin(), next.end(), 0);
    while (!next.empty()) {
      std::swap(next[random->between(0, size_of(next) - 1)], next.back());
      f(next.back());
      next.back() += kWidth;
      if (next.back() >= count) next.pop_back();
    }
  }
};

}  // namespace plait::test
