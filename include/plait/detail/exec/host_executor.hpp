#pragma once

#include <algorithm>
#include <memory>

#include "plait/detail/exec/executor.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait {

/// The executor that runs each step on the calling thread, in the memory of an arena.
class HostExecutor {
 public:
  using Team = plait::Team<1>;
  using Lanes = SerialLanes;

  explicit HostExecutor(Arena& memory) : memory_(&memory) {}

  template <class T>
  std::span<T> keep(std::size_t count) {
    return memory_->keep<T>(count);
  }
  template <class T>
  std::span<T> scratch(std::size_t count) {
    return memory_->scratch<T>(count);
  }
  void drop_scratch() { memory_->drop_scratch(); }
  void set_mark() { memory_->set_mark(); }
  void rewind() { memory_->rewind(); }

  template <class T>
  static std::span<T> zero(std::span<T> items) {
    std::ranges::fill(std::as_writable_bytes(items), std::byte{});
    return items;
  }

  template <class T>
  static std::span<const T> upload(std::span<T> items) {
    return items;
  }

  static auto upload_scratch(auto items) { return upload(items); }
  static auto download(auto items) { return upload(items); }
  static auto download_scratch(auto items) { return upload(items); }
  static void wait() {}

  std::span<const u8> fill_scratch(std::size_t most, const ByteSource& source) {
    const std::span<u8> bytes = scratch<u8>(most);
    std::size_t done = 0;
    while (const std::size_t count = source(bytes.subspan(done))) done += count;
    return bytes.first(done);
  }

  struct [[maybe_unused]] Named {};
  static Named named(const char* /*name*/) { return {}; }

  template <class F>
  static void each(std::size_t count, F f) {
    for (u32 i = 0; i < count; ++i) f(i);
  }

  template <class F>
  static void each_team(std::size_t count, F f) {
    for (u32 i = 0; i < count; ++i) f(i, Team());
  }

  template <class Scratch, class F>
  static void each_group(std::size_t count, F f) {
    const auto scratch = std::make_unique<Scratch>();
    for (u32 i = 0; i < count; ++i) f(i, Lanes(), *scratch);
  }

  template <class T>
  static void scan(std::span<T> items) {
    T sum{};
    for (T& item : items) item = std::exchange(sum, sum + item);
  }

  template <class Order, class T>
  static void sort(std::span<T> items) {
    std::ranges::sort(items, [](const T& a, const T& b) { return sorts_before<Order>(a, b); });
  }

  template <class Order, class T>
  static void sort_runs(std::span<T> items, std::span<const u32> starts, std::size_t /*longest*/) {
    for (std::size_t run = 1; run < starts.size(); ++run)
      sort<Order>(items.subspan(starts[run - 1], starts[run] - starts[run - 1]));
  }

 private:
  Arena* memory_;
};

}  // namespace plait
