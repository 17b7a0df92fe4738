#pragma once

#include <sys/mman.h>

#include <new>

#include "plait/detail/exec/arena.hpp"

namespace plait {

/// AddressSanitizer detects an overrun only if the array is allocated separately.
#ifdef __SANITIZE_ADDRESS__
inline constexpr std::size_t kMaxHostSlab = 0;
#else
inline constexpr std::size_t kMaxHostSlab = std::size_t{256} << 20;
#endif

/// The source of host arenas. Large allocations ask for huge pages, which cause far fewer page faults.
struct HostMemory final : Arena::Source {
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;
  static auto alignment(std::size_t bytes) {
    return std::align_val_t{bytes < kHugePage ? Arena::kAlignment : kHugePage};
  }

  std::byte* take(std::size_t bytes) override {
    void* piece = ::operator new(bytes, alignment(bytes));
    if (bytes >= kHugePage) madvise(piece, bytes, MADV_HUGEPAGE);
    return static_cast<std::byte*>(piece);
  }

  void give_back(std::span<std::byte> piece) noexcept override {
    ::operator delete(piece.data(), alignment(piece.size()));
  }
};

/// The source is never destroyed, since a static object that was made before it may still own an arena at exit.
inline Arena host_arena() {
  static Arena::Source* const source = new HostMemory();
  return {*source, 0, kMaxHostSlab};
}

}  // namespace plait
