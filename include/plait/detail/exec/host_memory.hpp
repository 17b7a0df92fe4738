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
inline Arena::Source& host_memory() {
  static struct : Arena::Source {
    enum : std::size_t { kHugePage = std::size_t{2} << 20 };  // NOLINT(performance-enum-size)

    static std::align_val_t alignment(std::size_t bytes) {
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
  } source;
  return source;
}

inline Arena host_arena() { return {host_memory(), 0, kMaxHostSlab}; }

}  // namespace plait
