#pragma once
// Basic types and functions for code that runs on both the CPU and the GPU.

#include <bit>
#include <cstdint>
#include <span>

#ifdef __CUDACC__
#define PLAIT_HD __host__ __device__
#else
#define PLAIT_HD
#endif

/// For a large function with several callers, of which a GPU's compiler would make a copy for each.
#define PLAIT_OUTLINED [[gnu::noinline]] PLAIT_HD

namespace plait {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i64 = std::int64_t;

// std::min and std::max take references, which device code cannot bind to a host constant.
template <class T>
PLAIT_HD constexpr T min_of(T a, T b) {
  return b < a ? b : a;
}

template <class T>
PLAIT_HD constexpr T max_of(T a, T b) {
  return a < b ? b : a;
}

template <class T>
PLAIT_HD constexpr T clamp_to(T value, T low, T high) {
  return min_of(max_of(value, low), high);
}

template <class Container>
PLAIT_HD constexpr int size_of(const Container& items) {
  return static_cast<int>(items.size());
}

PLAIT_HD constexpr u64 bit(int index) { return u64{1} << index; }

PLAIT_HD constexpr bool has_bit(u64 mask, int index) { return (mask & bit(index)) != 0; }

PLAIT_HD inline int count_bits(u64 mask) {
#ifdef __CUDA_ARCH__
  return __popcll(mask);
#else
  return std::popcount(mask);
#endif
}

PLAIT_HD inline int lowest_bit(u64 mask) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(mask)) - 1;
#else
  return std::countr_zero(mask);
#endif
}

PLAIT_HD inline int highest_bit(u64 mask) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(mask));
#else
  return 63 - std::countl_zero(mask);
#endif
}

/// 32 for 0.
PLAIT_HD inline int leading_zeros(u32 word) {
#ifdef __CUDA_ARCH__
  return __clz(static_cast<int>(word));
#else
  return std::countl_zero(word);
#endif
}

PLAIT_HD inline u32 reverse_bits(u32 word) {
#ifdef __CUDA_ARCH__
  return __brev(word);
#else
  word = __builtin_bswap32(word);
  word = ((word & 0x0f0f0f0f) << 4) | ((word >> 4) & 0x0f0f0f0f);
  word = ((word & 0x33333333) << 2) | ((word >> 2) & 0x33333333);
  return ((word & 0x55555555) << 1) | ((word >> 1) & 0x55555555);
#endif
}

/// A bijection that spreads every input bit over the output (the SplitMix64 finaliser).
PLAIT_HD constexpr u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

/// A 0-based, half-open stretch of a sequence.
struct Range {
  int begin = 0;
  int end = 0;

  [[nodiscard]] PLAIT_HD constexpr int length() const { return end - begin; }
  [[nodiscard]] PLAIT_HD constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] PLAIT_HD constexpr bool contains(int pos) const { return begin <= pos && pos < end; }
  [[nodiscard]] PLAIT_HD constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] PLAIT_HD constexpr Range padded(int by) const { return {begin - by, end + by}; }
  [[nodiscard]] PLAIT_HD constexpr Range shifted(int by) const { return {begin + by, end + by}; }
  [[nodiscard]] PLAIT_HD constexpr Range within(Range other) const {
    return {max_of(begin, other.begin), min_of(end, other.end)};
  }
  [[nodiscard]] PLAIT_HD constexpr Range hull(Range other) const {
    return {min_of(begin, other.begin), max_of(end, other.end)};
  }
  friend bool operator==(Range, Range) = default;
};

/// A run of elements of a flat array.
struct Extent {
  u32 first = 0;
  u32 count = 0;

  [[nodiscard]] PLAIT_HD constexpr u32 end() const { return first + count; }
  template <class Container>
  [[nodiscard]] PLAIT_HD constexpr auto of(Container&& items) const {
    return std::span(items.data() + first, count);
  }
};

}  // namespace plait
