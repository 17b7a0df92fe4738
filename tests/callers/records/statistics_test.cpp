#include "callers/records/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "callers/records/read_tallies.hpp"

namespace plait::test {
namespace {

TEST(Statistics, FisherStrandIsTheTwoSidedExactTest) {
  EXPECT_NEAR(records::fisher_strand({3, 1, 1, 3}), -10 * std::log10(34.0 / 70), 1e-9);
  EXPECT_NEAR(records::fisher_strand({10, 0, 0, 10}), -10 * std::log10(2.0 / 184'756), 1e-9);
  EXPECT_EQ(records::fisher_strand({0, 0, 12, 20}), 0);
  EXPECT_EQ(records::fisher_strand({1000, 0, 0, 1000}), records::fisher_strand({100, 0, 0, 100}));
  EXPECT_EQ(records::fisher_strand({100, 100, 100, 100}), 0);
  EXPECT_NEAR(records::fisher_strand({200, 0, 0, 200}), 1187.116, 1e-3);
  EXPECT_EQ(records::fisher_strand({-5, 2'000'000'000, 2'000'000'000, 0}), records::fisher_strand({0, 100, 100, 0}));
}

TEST(Statistics, StrandOddsRatioIsLeastForBalancedStrands) {
  EXPECT_NEAR(records::strand_odds_ratio({10, 10, 10, 10}), std::log(2), 1e-12);
  EXPECT_NEAR(records::strand_odds_ratio({9, 9, 9, 0}), std::log(10.1 * 10), 1e-12);
}

TEST(Statistics, RankSumHasTheSignOfAltAgainstRef) {
  const auto z = [](const std::vector<int>& alt, const std::vector<int>& ref) {
    std::array<records::RankCounts, 61> counts{};
    for (const int value : alt) ++counts[value].alts;
    for (const int value : ref) ++counts[value].refs;
    return records::rank_sum_z(counts).value_or(NAN);
  };
  EXPECT_NEAR(z({3, 1, 2}, {4, 5, 6, 7}), -5.5 / std::sqrt(8), 1e-12);
  EXPECT_NEAR(z({2, 2, 2}, {1, 1, 2}), 2.5 / std::sqrt(0.75 * (7 - 2.2)), 1e-12);
  EXPECT_EQ(z({60, 60}, {60, 60, 60}), 0);
  EXPECT_TRUE(std::isnan(z({1}, {})));
}

TEST(Statistics, ExcessHetIsTheOneSidedExactTest) {
  EXPECT_EQ(records::excess_het(0, 1, 0), 0);
  EXPECT_NEAR(records::excess_het(0, 2, 0), -10 * std::log10(2.0 / 3), 1e-9);
  EXPECT_NEAR(records::excess_het(0, 10, 0), -10 * std::log10(1024.0 / 184'756), 1e-9);
}

}  // namespace
}  // namespace plait::test
