#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait {

template <class T>
struct UninitializedAllocator : std::allocator<T> {
  UninitializedAllocator() = default;
  template <class U>
  explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  /// With arguments, std::allocator_traits constructs as usual.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
};

/// A vector whose `resize` leaves numbers uninitialised, for flat arrays that are written right after they grow.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

/// Appends `count` uninitialised elements and returns them.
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
