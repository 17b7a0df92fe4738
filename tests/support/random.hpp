#pragma once

#include <string>

#include "plait/detail/base/portable.hpp"

namespace plait::test {

/// The same numbers for a seed on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(u64 seed) : state_(mix(seed)) {}

  u64 next() { return mix(state_ += 0x9e3779b97f4a7c15ULL); }
  /// From `low` to `high`, both included.
  int between(int low, int high) { return low + static_cast<int>(next() % (high - low + 1)); }
  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return fraction() < probability; }

  template <class Items>
  const auto& one_of(const Items& items) {
    return items[next() % items.size()];
  }

  char base() { return "ACGT"[next() % 4]; }
  char other_base(char base) {
    const std::size_t index = std::string_view("ACGT").find(base);
    return "ACGT"[(index + between(1, 3)) % 4];
  }
  std::string bases(int length) {
    std::string text;
    while (size_of(text) < length) text += base();
    return text;
  }

 private:
  u64 state_;
};

/// `length` bases of `unit`, again and again.
inline std::string tandem(const std::string& unit, int length) {
  std::string text;
  while (size_of(text) < length) text += unit;
  return text.substr(0, length);
}

}  // namespace plait::test
