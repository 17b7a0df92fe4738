#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "callers/pairhmm/likelihoods.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/pairs.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

constexpr double kTolerance = 1e-3;

class PairHmm : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_WITHOUT_DEVICE(GetParam()); }

  static void expect_close(const std::vector<HmmGroup>& groups, const std::vector<double>& expected) {
    const std::vector<double> actual = log10_likelihoods_on(*device_named(GetParam()), groups);
    ASSERT_EQ(actual.size(), expected.size());
    double worst = 0;
    for (std::size_t pair = 0; pair < actual.size(); ++pair) {
      ASSERT_NEAR(actual[pair], expected[pair], kTolerance) << "pair " << pair;
      worst = std::max(worst, std::abs(actual[pair] - expected[pair]));
    }
    std::cout << actual.size() << " pairs, largest difference " << worst << '\n';
  }
};

TEST_P(PairHmm, MatchesADoublePrecisionOracleOnRandomGapValues) {
  Random random(3);
  const std::vector<HmmGroup> groups = random_groups(random, 200);
  std::vector<double> expected;
  for (const HmmGroup& group : groups) {
    for (const HmmRead& read : group.reads) {
      for (const std::string& haplotype : group.haplotypes)
        expected.push_back(textbook_log10_likelihood(read, haplotype));
    }
  }
  EXPECT_LT(std::ranges::min(expected), -80) << "some pairs must be out of fp32's range";
  expect_close(groups, expected);
}

TEST_P(PairHmm, SharingTheStartOfHaplotypesChangesNoBit) {
  Random random(8);
  std::vector<HmmGroup> groups = random_groups(random, 40);
  std::vector<HmmGroup> apart;
  for (HmmGroup& group : groups) {
    // Forks of forks, deeper than there are slots, with twins and with haplotypes that others begin with.
    group.haplotypes = {random.bases(80)};
    for (int more = random.between(1, 40); more > 0; --more) {
      const std::string& other = group.haplotypes[random.chance(0.6) ? group.haplotypes.size() - 1 : 0];
      const int kept = random.chance(0.7) ? std::max(1, size_of(other) - random.between(0, 3)) : random.between(1, 80);
      group.haplotypes.push_back(other.substr(0, kept) + random.bases(random.between(0, 8)));
    }
    for (const HmmRead& read : group.reads) {
      for (const std::string& haplotype : group.haplotypes) apart.push_back({{read}, {haplotype}});
    }
  }
  EXPECT_EQ(sums_on(*device_named(GetParam()), groups), sums_on(*device_named("cpu"), apart));
}

TEST_P(PairHmm, StaysFiniteWhereEvenADoubleUnderflows) {
  const std::string best(kMaxReadLength, '~');
  const HmmGroup group{{{std::string(kMaxReadLength, 'A'), best, best, best, best}}, {std::string(600, 'C')}};
  const double value = log10_likelihoods_on(*device_named(GetParam()), {group}).at(0);
  EXPECT_TRUE(std::isfinite(value));
  EXPECT_LT(value, -290);
}

TEST_P(PairHmm, MatchesGklOnRealPairs) {
  SKIP_WITHOUT_REAL_DATA();
  std::vector<double> expected;
  text::LineReader lines(real_data_folder() / "pairhmm/expected.txt.gz");
  while (const auto line = lines.next()) {
    if (line->find('.') == std::string_view::npos) continue;
    for (const std::string_view field : text::split_fields(*line)) expected.push_back(std::stod(std::string(field)));
  }
  ASSERT_EQ(expected.size(), 29'307);
  expect_close(read_workload(real_data_folder() / "pairhmm/workload.txt.gz"), expected);
}

TEST_P(PairHmm, MatchesGatksTestVectors) {
  SKIP_WITHOUT_REAL_DATA();
  std::vector<HmmGroup> groups;
  std::vector<double> expected;
  std::ifstream file(real_data_folder() / "pairhmm/gatk-vectors.txt");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    HmmRead read;
    std::string haplotype;
    std::istringstream(line) >> haplotype >> read.bases >> read.quals >> read.insertion_quals >> read.deletion_quals >>
        read.extension_quals >> expected.emplace_back();
    groups.push_back({{read}, {haplotype}});
  }
  ASSERT_EQ(expected.size(), 104);
  expect_close(groups, expected);
}

INSTANTIATE_TEST_SUITE_P(On, PairHmm, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

TEST(PairHmmTargets, AllGiveTheSameBits) {
  Random random(4);
  const std::vector<HmmGroup> groups = random_groups(random, 60);
  device::Device& cpu = *device_named("cpu");
  const std::vector<float> sums = sums_on(cpu, groups);
  const std::vector<double> likelihoods = log10_likelihoods_on(cpu, groups);
  for_each_simd_target([&] {
    EXPECT_EQ(sums_on(cpu, groups), sums);
    EXPECT_EQ(log10_likelihoods_on(cpu, groups), likelihoods);
  });
}

TEST(Likelihoods, RedoAnUnderflowOnlyWhereTheFloorWouldShowIt) {
  Random random(9);
  const std::string ref = random.bases(200);
  WindowBatch batch;
  WindowMaker window(batch, ref);
  window.add_reads(random.bases(150), 2);
  window.add_seed(Event::deletion(0, 199));
  const BatchResult result = assemble_and_score(*device_named("cpu"), batch.view(), {.prune_percent = 1000});
  ASSERT_EQ(result.sums.size(), 4);
  const std::array floors = {1e-20, 1e-70};
  std::array<double, 4> likelihoods{};
  for (int pair = 0; pair < 4; ++pair) likelihoods[pair] = pairhmm::likelihood_of(result.sums[pair], floors[pair / 2]);
  EXPECT_EQ(pairhmm::redo_in_fp64(result.pairs(batch.view()), result.groups[0], result.sums, floors, likelihoods),
            150 * 201);
  EXPECT_DOUBLE_EQ(likelihoods[0], 1e-20);
  EXPECT_DOUBLE_EQ(likelihoods[2], 1e-70);
}

}  // namespace
}  // namespace plait::test
