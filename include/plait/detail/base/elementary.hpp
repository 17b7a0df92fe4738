#pragma once
// The exponential and the logarithm from additions, multiplications and divisions alone. Those have the same bits on
// every CPU and GPU, which the functions of their maths libraries do not. Both err by a few units in the last place.

#include <bit>
#include <limits>
#include <numbers>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// The layout of a double.
inline constexpr int kMantissaBits = 52;
inline constexpr i64 kExponentBias = 1023;
inline constexpr u64 kMantissaMask = bit(kMantissaBits) - 1;
inline constexpr u64 kBitsOfOne = u64{kExponentBias} << kMantissaBits;

/// 0 if it is too small for a normal double. It must not be too large.
PLAIT_HD constexpr double power_of_two(i64 exponent) {
  return std::bit_cast<double>(static_cast<u64>(max_of<i64>(0, exponent + kExponentBias)) << kMantissaBits);
}

/// A positive `value` is its mantissa, from 1 to under 2, times two to the power of its exponent.
PLAIT_HD constexpr double mantissa_of(double value) {
  return std::bit_cast<double>((std::bit_cast<u64>(value) & kMantissaMask) | kBitsOfOne);
}
PLAIT_HD constexpr i64 exponent_of(double value) {
  return static_cast<i64>(std::bit_cast<u64>(value) >> kMantissaBits) - kExponentBias;
}

/// Rounds halves away from zero.
PLAIT_HD constexpr i64 nearest_integer(double value) { return static_cast<i64>(value + (value < 0 ? -0.5 : 0.5)); }

/// The coefficients ascend from the constant one.
template <class... Higher>
PLAIT_HD constexpr double polynomial(double x, double lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return lowest + (x * polynomial(x, higher...));
  }
}

/// 0 below the normal doubles, and infinite near their top.
PLAIT_HD constexpr double portable_exp(double power) {
  constexpr double kLimit = 708;
  if (power > kLimit) return std::numeric_limits<double>::infinity();
  if (!(power >= -kLimit)) return 0;
  // The logarithm of 2 in two parts, of which the first is short enough for its multiples to be exact.
  constexpr double kLn2High = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers)
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const i64 twos = nearest_integer(power * std::numbers::log2e);
  const double rest = (power - (static_cast<double>(twos) * kLn2High)) - (static_cast<double>(twos) * kLn2Low);
  // The even and the odd terms of Taylor's series do not wait for each other.
  const double square = rest * rest;
  const double even =
      polynomial(square, 1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40'320, 1.0 / 3'628'800, 1.0 / 479'001'600);
  const double odd =
      polynomial(square, 1, 1.0 / 6, 1.0 / 120, 1.0 / 5'040, 1.0 / 362'880, 1.0 / 39'916'800, 1.0 / 6'227'020'800);
  return (1 + ((rest * odd) + (square * even))) * power_of_two(twos);
}

/// `value` must not be negative. Below the normal doubles the result is about -709.
PLAIT_HD constexpr double portable_log(double value) {
  const bool is_high = mantissa_of(value) > std::numbers::sqrt2;
  const double near_one = mantissa_of(value) * (is_high ? 0.5 : 1);
  // The logarithm of (1 + x) / (1 - x) is twice the sum of x^n / n over the odd n.
  const double x = (near_one - 1) / (near_one + 1);
  const double series = polynomial(x * x, 1, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17,
                                   1.0 / 19, 1.0 / 21);
  return (static_cast<double>(exponent_of(value) + (is_high ? 1 : 0)) * std::numbers::ln2) + (2 * x * series);
}

PLAIT_HD constexpr double portable_log10(double value) { return portable_log(value) * std::numbers::log10e; }

}  // namespace plait
