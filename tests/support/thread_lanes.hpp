#pragma once

#include <array>
#include <atomic>
#include <barrier>
#include <thread>
#include <type_traits>
#include <vector>

#include "plait/detail/exec/lanes.hpp"

namespace plait::test {

/// Lanes that are threads. As on a GPU, each runs all the code outside the steps, and has its own variables.
class ThreadLanes {
 public:
  static constexpr int kWidth = 4;

  /// Calls `body(lanes)` on each.
  template <class Body>
  static void run(Body body) {
    Shared shared;
    std::vector<std::jthread> threads;
    threads.reserve(kWidth);
    for (int lane = 0; lane < kWidth; ++lane) threads.emplace_back([&, lane] { body(ThreadLanes(shared, lane)); });
  }

  template <class F>
  void each(int count, F f) const {
    shared_->barrier.arrive_and_wait();
    for (int i = lane_; i < count; i += kWidth) f(i);
    shared_->barrier.arrive_and_wait();
  }

  template <class F>
  auto once(F f) const {  // NOLINT(modernize-use-nodiscard): it may return void
    if constexpr (std::is_void_v<decltype(f())>) {
      each(1, [&](int) { f(); });
    } else {
      return static_cast<int>(highest(1, [&](int) { return static_cast<u32>(f()); }));
    }
  }

  template <class F>
  [[nodiscard]] u64 highest(int count, F f) const {
    u64 own = 0;
    each(count, [&](int i) { own = max_of<u64>(own, f(i)); });
    return std::ranges::max(gather(own));
  }

  template <class F>
  [[nodiscard]] auto total(int count, F f) const {
    decltype(f(0)) sums{};
    each(count, [&](int i) { std::ranges::transform(sums, f(i), sums.begin(), std::plus()); });
    for (u32& sum : sums) {
      for (const u64 part : gather(std::exchange(sum, 0))) sum += part;
    }
    return sums;
  }

  template <class F>
  [[nodiscard]] u32 which(int count, F f) const {
    return total(count, [&](int i) { return std::array{f(i) ? 1U << i : 0U}; })[0];
  }

  static u32 add(u32& counter, u32 amount) { return std::atomic_ref(counter).fetch_add(amount); }

  static void raise(u32& value, u32 to) {
    for (u32 seen = 0; seen < to && !std::atomic_ref(value).compare_exchange_weak(seen, to);) {
    }
  }

  static u64 claim(u64& key, u64 from, u64 to) {
    std::atomic_ref(key).compare_exchange_strong(from, to);
    return from;
  }

 private:
  struct Shared {
    std::barrier<> barrier{kWidth};
    std::array<u64, kWidth> values{};
  };

  ThreadLanes(Shared& shared, int lane) : shared_(&shared), lane_(lane) {}

  /// Gives all lanes the value of each.
  [[nodiscard]] std::array<u64, kWidth> gather(u64 own) const {
    each(kWidth, [&](int lane) { shared_->values[lane] = own; });
    return shared_->values;
  }

  Shared* shared_;
  int lane_;
};

}  // namespace plait::test
