#include "plait/detail/base/elementary.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace plait::test {
namespace {

TEST(Elementary, AgreesWithTheMathsLibraryToAFewLastBits) {
  constexpr double kTolerance = 3 * std::numeric_limits<double>::epsilon();
  for (int step = -10'000; step <= 10'000; ++step) {
    for (const double power : {step * 0.0707, step * 1e-4, step * 1e-12}) {
      const double value = std::exp(power);
      ASSERT_NEAR(portable_exp(power), value, kTolerance * value) << power;
      ASSERT_NEAR(portable_log(value), std::log(value), kTolerance * std::abs(std::log(value))) << value;
    }
  }
}

TEST(Elementary, IsExactAtOneAndSaturatesBeyondADouble) {
  EXPECT_EQ(portable_exp(0), 1);
  EXPECT_EQ(portable_log(1), 0);
  EXPECT_EQ(portable_exp(-1e9), 0);
  EXPECT_TRUE(std::isinf(portable_exp(1e9)));
  EXPECT_NEAR(portable_log(0), -709, 1);
}

}  // namespace
}  // namespace plait::test
