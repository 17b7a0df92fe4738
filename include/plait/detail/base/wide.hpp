#pragma once
// Probabilities far below the range of a double, with arithmetic that needs no logarithm.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// A number that is not negative, with the precision of a double and an exponent of 64 bits. Zero is held as a number
/// so small that it changes no sum, so its logarithm is finite.
class Wide {
 public:
  static constexpr int kMantissaBits = 52;
  static constexpr i64 kExponentBias = 1023;
  static constexpr u64 kMantissaMask = bit(kMantissaBits) - 1;
  static constexpr u64 kBitsOfOne = u64{kExponentBias} << kMantissaBits;

  Wide() = default;
  /// `value` times two to the power of `exponent`. A denormal `value` counts as zero.
  explicit Wide(double value, i64 exponent = 0) {
    set(value, exponent);
    if (std::bit_cast<u64>(value) >> kMantissaBits == 0) *this = {};
  }

  /// e to the power of `power`.
  static Wide exp(double power) {
    constexpr double kFitsDouble = 700;
    if (std::abs(power) < kFitsDouble) return Wide(std::exp(power));
    const double twos = std::floor(power * std::numbers::log2e);
    return Wide(std::exp(power - (twos * std::numbers::ln2)), static_cast<i64>(twos));
  }

  [[nodiscard]] double log10() const {
    return (std::log(mantissa_) + (static_cast<double>(exponent_) * std::numbers::ln2)) * std::numbers::log10e;
  }
  /// 0 if it is too small for a double. It must not be too large.
  [[nodiscard]] double to_double() const { return mantissa_ * power_of_two(exponent_); }

  friend Wide operator*(Wide a, Wide b) { return a.set(a.mantissa_ * b.mantissa_, a.exponent_ + b.exponent_); }
  friend Wide operator/(Wide a, Wide b) { return a.set(a.mantissa_ / b.mantissa_, a.exponent_ - b.exponent_); }
  friend Wide operator+(Wide a, Wide b) {
    const i64 top = std::max(a.exponent_, b.exponent_);
    return a.set((a.mantissa_ * power_of_two(a.exponent_ - top)) + (b.mantissa_ * power_of_two(b.exponent_ - top)),
                 top);
  }
  Wide& operator*=(Wide other) { return *this = *this * other; }
  Wide& operator+=(Wide other) { return *this = *this + other; }

  /// `top` is the highest of the `terms`.
  friend Wide sum_of(std::span<const Wide> terms, Wide top) {
    double sum = 0;
    for (const Wide term : terms) sum += term.mantissa_ * power_of_two(term.exponent_ - top.exponent_);
    return top.set(sum, top.exponent_);
  }

  friend bool operator==(Wide, Wide) = default;
  friend bool operator<(Wide a, Wide b) {
    return a.exponent_ < b.exponent_ + static_cast<i64>(a.mantissa_ < b.mantissa_);
  }
  friend bool operator>(Wide a, Wide b) { return b < a; }
  friend bool operator<=(Wide a, Wide b) { return !(b < a); }
  friend bool operator>=(Wide a, Wide b) { return !(a < b); }

 private:
  static constexpr i64 kExponentOfZero = -(i64{1} << 40);

  static double power_of_two(i64 exponent) {
    return std::bit_cast<double>(static_cast<u64>(std::max<i64>(0, exponent + kExponentBias)) << kMantissaBits);
  }

  Wide set(double value, i64 exponent) {
    const auto bits = std::bit_cast<u64>(value);
    mantissa_ = std::bit_cast<double>((bits & kMantissaMask) | kBitsOfOne);
    exponent_ = exponent + static_cast<i64>(bits >> kMantissaBits) - kExponentBias;
    return *this;
  }

  double mantissa_ = 1;  ///< from 1 to under 2
  i64 exponent_ = kExponentOfZero;
};

/// A product of factors within 1e-100 and 1e100. It is faster than multiplying one Wide after another.
class WideProduct {
 public:
  void multiply(double factor) {
    constexpr double kRescaleUnder = 1e-200;
    product_ *= factor;
    if (product_ >= kRescaleUnder && product_ <= 1 / kRescaleUnder) return;
    scale_ *= Wide(product_);
    product_ = 1;
  }
  [[nodiscard]] Wide value() const { return scale_ * Wide(product_); }

 private:
  Wide scale_{1};
  double product_ = 1;
};

}  // namespace plait
