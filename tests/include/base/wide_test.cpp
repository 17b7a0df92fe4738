#include "plait/detail/base/wide.hpp"

#include <gtest/gtest.h>

#include <array>

namespace plait::test {
namespace {

TEST(Wide, RoundsAsADoubleDoes) {
  const std::array numbers = {1e-120, 3e-17, 0.1, 0.5, 1.0, 1.5, 2.0, 7.0, 1e100};
  for (const double a : numbers) {
    for (const double b : numbers) {
      EXPECT_EQ((Wide(a) * Wide(b)).to_double(), a * b);
      EXPECT_EQ((Wide(a) / Wide(b)).to_double(), a / b);
      EXPECT_EQ((Wide(a) + Wide(b)).to_double(), a + b);
      EXPECT_EQ(Wide(a) < Wide(b), a < b);
    }
  }
}

TEST(Wide, ReachesFarBelowADouble) {
  WideProduct product;
  for (int factor = 0; factor < 1000; ++factor) product.multiply(1e-15);
  const Wide tiny = product.value();
  EXPECT_NEAR(tiny.log10(), -15'000, 1e-9);
  EXPECT_NEAR((tiny + tiny).log10(), -15'000 + std::log10(2), 1e-9);
  EXPECT_NEAR(Wide::exp(-15'000 * std::numbers::ln10).log10(), -15'000, 1e-9);
  EXPECT_EQ(tiny.to_double(), 0);
  EXPECT_EQ(tiny + Wide(1), Wide(1));
  EXPECT_EQ(tiny + Wide(0), tiny);
  EXPECT_LT(Wide(0), tiny);
}

}  // namespace
}  // namespace plait::test
