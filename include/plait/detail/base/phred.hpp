#pragma once
// Probabilities as Phred values and as logarithms.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "plait/detail/base/elementary.hpp"

namespace plait {

PLAIT_HD constexpr double power_of_ten(double exponent) { return portable_exp(exponent * std::numbers::ln10); }
PLAIT_HD constexpr double probability_of(double phred) { return power_of_ten(-phred / 10); }

PLAIT_HD constexpr int phred_of_log10(double log10_probability) {
  return static_cast<int>(nearest_integer(-10 * log10_probability));
}
PLAIT_HD constexpr int phred_of(double probability) { return phred_of_log10(portable_log10(probability)); }

/// A sum of numbers that are given as log10, and may be far below the range of a double.
class Log10Sum {
 public:
  void add(double term) {
    constexpr double kNegligible = 10;  // powers of ten
    const double gap = std::abs(term - top_);
    const double ratio = gap > kNegligible ? 0 : std::exp(-gap * std::numbers::ln10);
    rest_ = term > top_ ? (rest_ * ratio) + 1 : rest_ + ratio;
    top_ = std::max(top_, term);
  }
  [[nodiscard]] double value() const { return rest_ == 1 ? top_ : top_ + (std::log(rest_) * std::numbers::log10e); }

 private:
  double top_ = -1e9;
  double rest_ = 1;  ///< the sum divided by 10^top_
};

inline double log10_sum(double log10_a, double log10_b) {
  Log10Sum sum;
  sum.add(log10_a);
  sum.add(log10_b);
  return sum.value();
}

/// A product of factors within 1e-100 and 1e100, which may leave the range of a double.
class Log10Product {
 public:
  void multiply(double factor) {
    constexpr double kRescaleUnder = 1e-200;
    product_ *= factor;
    if (product_ < kRescaleUnder || product_ > 1 / kRescaleUnder) log10_ += std::log10(std::exchange(product_, 1));
  }
  [[nodiscard]] double value() const { return log10_ + std::log10(product_); }

 private:
  double log10_ = 0;
  double product_ = 1;
};

}  // namespace plait
