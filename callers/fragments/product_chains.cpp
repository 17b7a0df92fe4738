#include "callers/fragments/product_chains.hpp"

/// Compiles a function with and without AVX2. The loader then picks the one that the processor can run.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PLAIT_WITH_AVX2 [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define PLAIT_WITH_AVX2
#endif

namespace plait::fragments {
namespace {

using Chains [[gnu::vector_size(kChains * sizeof(double))]] = double;
using ChainBits [[gnu::vector_size(sizeof(Chains))]] = u64;

struct Exponents {
  ChainBits sums{};

  [[gnu::always_inline]] void operator()(Chains& products) {
    const auto bits = reinterpret_cast<ChainBits>(products);
    sums += (bits >> kMantissaBits) - kExponentBias;
    products = reinterpret_cast<Chains>((bits & kMantissaMask) | kBitsOfOne);
  }
};

}  // namespace

PLAIT_WITH_AVX2 Wide multiply_all_chains(const Factors& factors) {
  Exponents exponents;
  const auto mantissas = multiply_rows<Chains>(factors, 0, exponents);
  return Wide((mantissas[0] * mantissas[2]) * (mantissas[1] * mantissas[3]),
              static_cast<i64>(exponents.sums[0] + exponents.sums[1] + exponents.sums[2] + exponents.sums[3]));
}

}  // namespace plait::fragments
