#include "callers/model/error_model.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

TEST(Repeats, AreTheMaximalRunsThatAPlainSearchFinds) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const std::string text =
        random.bases(20) + tandem(random.bases(1 + (round % 8)), round % 40) + "NNNNN" + random.bases(9);
    std::set<std::array<int, 3>> expected;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      for (int begin = 0, end = 0; begin < size_of(text); begin = ++end) {
        while (end + period < size_of(text) && text[end] == text[end + period] && text[end] != 'N') ++end;
        const std::string unit = text.substr(begin, period);
        const bool simplest = (unit + unit).find(unit, 1) == unit.size();
        if (simplest && end - begin >= std::max(period, 3)) expected.insert({begin, end + period, period});
      }
    }
    std::set<std::array<int, 3>> found;
    each_repeat(encode_bases(text), [&](Range range, int period) { found.insert({range.begin, range.end, period}); });
    ASSERT_EQ(found, expected) << text;
    const int begin = random.between(0, size_of(text) - 1);
    const Range part{begin, std::min(size_of(text), begin + random.between(1, 6))};
    each_repeat_over(encode_bases(text), part, [&](Range range, int period) {
      EXPECT_EQ(expected.erase({range.begin, range.end, period}), 1) << text;
    });
    for (const auto& [first, end, period] : expected) ASSERT_FALSE(part.overlaps({first, end})) << text << " " << begin;
  }
}

TEST(ErrorModel, GapsOpenMoreEasilyInARepeatAndOnlyThere) {
  const auto ref = encode_bases("GCTAGTC" + std::string(12, 'A') + "GTCCGAT");
  std::vector<std::vector<u8>> profile(3, std::vector<u8>(ref.size()));
  const model::ErrorModel model(model::default_model(std::array{LibraryName{}}));
  // A GPU's lanes each take a part.
  for (const Range part : {Range{0, 9}, {9, 18}, {18, 19}, {19, size_of(ref)}})
    model::gap_profile(model.gap_tables()[0], ref, part, {profile[0].data(), profile[1].data(), profile[2].data()});
  for (int pos = 0; pos < size_of(ref); ++pos) EXPECT_EQ(profile[1][pos], pos >= 7 && pos < 19 ? 27 : 45) << pos;
}

TEST(ErrorModel, PriorsFollowTheKindOfEvent) {
  const auto ref = encode_bases("GCTAGTC" + std::string(12, 'A') + "GTCCGAT");
  const model::ErrorModel model(model::default_model({}));
  double all_snps = 0;
  for (const u8 base : {0, 1, 3}) all_snps += std::pow(10, model.variant_rates().log10_prior(Event::snp(0, base), ref));
  EXPECT_NEAR(all_snps, 1e-3, 1e-12);
  EXPECT_GT(model.variant_rates().log10_prior(Event::snp(0, 0), ref),
            model.variant_rates().log10_prior(Event::snp(0, 1), ref))
      << "G to A is a transition";
  EXPECT_GT(model.variant_rates().log10_prior(Event::deletion(7, 1), ref),
            model.variant_rates().log10_prior(Event::deletion(2, 1), ref) + 2);
  EXPECT_GT(model.variant_rates().log10_prior(insertion(7, "A"), ref),
            model.variant_rates().log10_prior(insertion(7, "G"), ref) + 2);
}

}  // namespace
}  // namespace plait::test
