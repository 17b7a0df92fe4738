#pragma once
// Vectors of four fragments' values. The number of lanes is the same on every processor, and so is the order of the
// operations in each lane. The results therefore have the same bits, whichever instructions compute them.

#include <cstring>

#include "plait/detail/base/portable.hpp"

/// Compiles a function with and without AVX2. The loader then picks the one that the processor can run.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PLAIT_WITH_AVX2 [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define PLAIT_WITH_AVX2
#endif

/// A function that takes or returns vectors must be inlined, because AVX2 changes how they are passed.
#define PLAIT_LANES_INLINE [[gnu::always_inline]] inline

namespace plait::fragments {

inline constexpr int kLanes = 4;
using Lanes [[gnu::vector_size(kLanes * sizeof(double))]] = double;
/// A comparison gives one of these, with all bits set in the lanes where it holds.
using IntegerLanes = decltype(Lanes() < Lanes());

PLAIT_LANES_INLINE Lanes load_lanes(const double* values) {
  Lanes lanes;
  std::memcpy(&lanes, values, sizeof(lanes));
  return lanes;
}

PLAIT_LANES_INLINE void store_lanes(Lanes lanes, double* values) { std::memcpy(values, &lanes, sizeof(lanes)); }

PLAIT_LANES_INLINE Lanes higher(Lanes a, Lanes b) { return a > b ? a : b; }

/// Each lane's bit in a set of fragments, counted from the first lane's.
inline constexpr IntegerLanes kLaneBits = {1, 2, 4, 8};

}  // namespace plait::fragments
