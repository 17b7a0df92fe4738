#pragma once
// Memory for the arrays that a group of lanes needs while it works on one item.

#include <exception>

#include "plait/detail/exec/arena.hpp"
#include "plait/detail/exec/lanes.hpp"

namespace plait {

struct WorkspaceFull : std::exception {};

/// Each lane has its own copy, and all take the same arrays, outside `each` and `once`. What is taken from a further
/// copy of a fixed workspace is free again when that copy ends.
class Workspace {
 public:
  static constexpr std::size_t kAlignment = 16;

  /// It has no limit, and its arrays live until the arena is cleared.
  explicit Workspace(Arena& arena) : arena_(&arena) {}
  /// Small arrays come from `quick` while it lasts. Once `bulk` is used up, the item is given up: the host throws
  /// WorkspaceFull, and a GPU ends the group's threads.
  PLAIT_HD Workspace(std::span<std::byte> quick, std::span<std::byte> bulk) : quick_(quick), bulk_(bulk) {}

  /// The elements are uninitialised.
  template <class T>
  PLAIT_HD std::span<T> take(std::size_t count) {
    static_assert(alignof(T) <= kAlignment);
    return {reinterpret_cast<T*>(take_bytes(count * sizeof(T))), count};
  }

  /// Takes an array, and sets each element to `value_at(index)`.
  template <LaneGroup Lanes, class ValueAt>
  PLAIT_HD auto fill(Lanes lanes, int count, ValueAt value_at) {
    const auto items = take<decltype(value_at(0))>(count);
    lanes.each(count, [&](int index) { items[index] = value_at(index); });
    return items;
  }

 private:
  PLAIT_HD std::byte* take_bytes(std::size_t bytes) {
    constexpr std::size_t kLargestQuick = 1024;
#ifndef __CUDA_ARCH__
    if (arena_ != nullptr) return arena_->keep<std::byte>(bytes).data();
#endif
    bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
    if (bytes <= kLargestQuick && bytes <= quick_.size()) return take_from(quick_, bytes);
    if (bytes > bulk_.size()) {
#ifdef __CUDA_ARCH__
      asm volatile("exit;");
#else
      throw WorkspaceFull();
#endif
    }
    return take_from(bulk_, bytes);
  }

  PLAIT_HD static std::byte* take_from(std::span<std::byte>& room, std::size_t bytes) {
    std::byte* first = room.data();
    room = room.subspan(bytes);
    return first;
  }

  Arena* arena_ = nullptr;
  std::span<std::byte> quick_;
  std::span<std::byte> bulk_;
};

/// A list in a workspace. Its items are shared, but each lane counts them itself, so all lanes must change it alike.
template <class T>
class WorkList {
 public:
  WorkList() = default;
  PLAIT_HD WorkList(Workspace& memory, int room) : items_(memory.take<T>(room).data()) {}

  template <LaneGroup Lanes>
  PLAIT_HD void push(Lanes lanes, const T& item) {
    lanes.once([&] { items_[count_] = item; });
    ++count_;
  }
  /// The items that it gains are uninitialised.
  PLAIT_HD void resize(int count) { count_ = count; }

  [[nodiscard]] PLAIT_HD int size() const { return count_; }
  [[nodiscard]] PLAIT_HD bool empty() const { return count_ == 0; }
  [[nodiscard]] PLAIT_HD T* begin() const { return items_; }
  [[nodiscard]] PLAIT_HD T* end() const { return items_ + count_; }
  [[nodiscard]] PLAIT_HD T& back() const { return items_[count_ - 1]; }
  PLAIT_HD T& operator[](int index) const { return items_[index]; }

 private:
  T* items_ = nullptr;
  int count_ = 0;
};

}  // namespace plait
