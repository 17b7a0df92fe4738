#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  UninitializedAllocator() = default;
  template <class U>
  explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  template <class U, class... Args>
  void construct(U* place, Args&&... args) {
    if constexpr (sizeof...(Args) == 0) {
      ::new (static_cast<void*>(place)) U;
    } else {
      std::construct_at(place, std::forward<Args>(args)...);
    }
  }
};

/// A vector whose `resize` leaves numbers unset: the flat arrays are written once, right after they grow.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

/// Adds `count` unset elements and returns them.
template <class T>
std::span<T> grow(Buffer<T>& buffer, std::size_t count) {
  buffer.resize(buffer.size() + count);
  return std::span<T>(buffer).last(count);
}

/// The elements added to `items` since it had the size `first`.
template <class Container>
Extent extent_since(const Container& items, std::size_t first) {
  return {static_cast<u32>(first), static_cast<u32>(items.size() - first)};
}

}  // namespace plait
