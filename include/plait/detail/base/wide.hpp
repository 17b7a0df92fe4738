#pragma once
// Probabilities far below the range of a double, with arithmetic that needs no logarithm.

#include "plait/detail/base/elementary.hpp"

namespace plait {

/// A number that is not negative, with the precision of a double and an exponent of 64 bits. Zero is held as a number
/// so small that it changes no sum, so its logarithm is finite.
class Wide {
 public:
  Wide() = default;
  /// `value` times two to the power of `exponent`. A denormal `value` counts as zero.
  PLAIT_HD explicit Wide(double value, i64 exponent = 0) {
    set(value, exponent);
    if (std::bit_cast<u64>(value) >> kMantissaBits == 0) *this = {};
  }

  /// e to the power of `power`.
  PLAIT_HD static Wide exp(double power) {
    constexpr double kFitsDouble = 700;
    const i64 twos = power > -kFitsDouble && power < kFitsDouble ? 0 : nearest_integer(power * std::numbers::log2e);
    return Wide(portable_exp(power - (static_cast<double>(twos) * std::numbers::ln2)), twos);
  }

  [[nodiscard]] PLAIT_HD double log10() const {
    return (portable_log(mantissa_) + (static_cast<double>(exponent_) * std::numbers::ln2)) * std::numbers::log10e;
  }
  /// 0 if it is too small for a double. It must not be too large.
  [[nodiscard]] PLAIT_HD double to_double() const { return mantissa_ * power_of_two(exponent_); }

  friend PLAIT_HD Wide operator*(Wide a, Wide b) { return a.set(a.mantissa_ * b.mantissa_, a.exponent_ + b.exponent_); }
  friend PLAIT_HD Wide operator/(Wide a, Wide b) { return a.set(a.mantissa_ / b.mantissa_, a.exponent_ - b.exponent_); }
  friend PLAIT_HD Wide operator+(Wide a, Wide b) {
    const i64 top = max_of(a.exponent_, b.exponent_);
    return a.set((a.mantissa_ * power_of_two(a.exponent_ - top)) + (b.mantissa_ * power_of_two(b.exponent_ - top)),
                 top);
  }
  PLAIT_HD Wide& operator*=(Wide other) { return *this = *this * other; }
  PLAIT_HD Wide& operator+=(Wide other) { return *this = *this + other; }

  /// `top` is the highest of the `terms`.
  friend PLAIT_HD Wide sum_of(std::span<const Wide> terms, Wide top) {
    double sum = 0;
    for (const Wide term : terms) sum += term.mantissa_ * power_of_two(term.exponent_ - top.exponent_);
    return top.set(sum, top.exponent_);
  }

  friend PLAIT_HD bool operator==(Wide a, Wide b) { return a.exponent_ == b.exponent_ && a.mantissa_ == b.mantissa_; }
  friend PLAIT_HD bool operator<(Wide a, Wide b) {
    return a.exponent_ < b.exponent_ + static_cast<i64>(a.mantissa_ < b.mantissa_);
  }
  friend PLAIT_HD bool operator>(Wide a, Wide b) { return b < a; }
  friend PLAIT_HD bool operator<=(Wide a, Wide b) { return !(b < a); }
  friend PLAIT_HD bool operator>=(Wide a, Wide b) { return !(a < b); }

 private:
  static constexpr i64 kExponentOfZero = -(i64{1} << 40);

  PLAIT_HD Wide set(double value, i64 exponent) {
    mantissa_ = mantissa_of(value);
    exponent_ = exponent + exponent_of(value);
    return *this;
  }

  double mantissa_ = 1;  ///< from 1 to under 2
  i64 exponent_ = kExponentOfZero;
};

/// The index of the first of the highest `values`, of which there must be one.
PLAIT_HD inline int first_highest(std::span<const Wide> values) {
  int best = 0;
  Wide highest = values[0];
  for (int index = 1; index < size_of(values); ++index) {
    if (values[index] <= highest) continue;
    best = index;
    highest = values[index];
  }
  return best;
}

/// A product of factors within 1e-100 and 1e100. It is faster than multiplying one Wide after another.
class WideProduct {
 public:
  PLAIT_HD void multiply(double factor) {
    constexpr double kRescaleUnder = 1e-200;
    product_ *= factor;
    if (product_ >= kRescaleUnder && product_ <= 1 / kRescaleUnder) return;
    scale_ *= Wide(product_);
    product_ = 1;
  }
  [[nodiscard]] PLAIT_HD Wide value() const { return scale_ * Wide(product_); }

 private:
  Wide scale_{1};
  double product_ = 1;
};

}  // namespace plait
