// The vector loops against the plain formulas.

#include "callers/fragments/products.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "callers/fragments/fragments.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "tests/support/shuffled_lanes.hpp"

namespace plait::test {
namespace {

/// The parameter is the number of fragments.
class FragmentProducts : public testing::TestWithParam<int> {
 protected:
  static constexpr int kHaplotypes = 4;
  static constexpr double kTakenShare = 0.1;

  /// The first haplotype has the least likelihood throughout, and the last has taken a share as an artefact.
  FragmentProducts() {
    for (int h = 0; h < kHaplotypes; ++h) std::fill_n(columns[h], columns.rows(), 1);
    for (int fragment = 0; fragment < GetParam(); ++fragment) {
      columns[0][fragment] = fragments::kMinLikelihood;
      for (int h = 1; h < kHaplotypes; ++h)
        columns[h][fragment] = std::pow(0.1, static_cast<double>(mix((fragment * kHaplotypes) + h) % 16));
    }
    group.assign(lanes, GetParam(), [](int fragment) { return fragment % 3 == 0; });
    mixtures.reset(lanes);
    mixtures.add(lanes, columns[kHaplotypes - 1], kTakenShare);
  }

  /// Checks that many lanes give the same bits as one lane with vectors.
  std::vector<Wide> multiplied(std::size_t count, auto multiply) {
    std::vector<Wide> by_vectors(count);
    std::vector<Wide> by_lanes(count);
    multiply(SerialLanes(), by_vectors);
    multiply(lanes, by_lanes);
    EXPECT_EQ(by_lanes, by_vectors);
    return by_vectors;
  }

  Wide of_genotype(std::span<const int> members, const fragments::Mixtures* mixed) {
    return multiplied(1, [&](auto some_lanes, std::span<Wide> products) {
      fragments::multiply(some_lanes, memory, products,
                          [&](int) { return fragments::genotype_factors(columns, members, mixed); });
    })[0];
  }

  std::vector<Wide> of_admixture(const fragments::Admixture& admixture, std::span<const double> shares) {
    return multiplied(shares.size(), [&](auto some_lanes, std::span<Wide> products) {
      fragments::multiply_admixture(some_lanes, memory, admixture, {memory, 2, GetParam()}, shares.data(), products);
    });
  }

  /// Haplotype 1 takes `share` of every fragment whose number is a multiple of `step`.
  [[nodiscard]] double expected(std::span<const int> members, double taken, double share = 0, int step = 1) const {
    double log10 = 0;
    for (int fragment = 0; fragment < GetParam(); ++fragment) {
      double mean = 0;
      for (const int member : members) mean += columns[member][fragment] / size_of(members);
      if (fragment % step == 0) mean = ((1 - share) * mean) + (share * columns[1][fragment]);
      log10 += std::log10(((1 - taken) * mean) + (taken * columns[kHaplotypes - 1][fragment]));
    }
    return log10;
  }

  Random random{1};
  ShuffledLanes lanes{{}, &random};
  Arena arena = host_arena();
  Workspace memory{arena};
  fragments::Columns columns{memory, kHaplotypes, GetParam()};
  fragments::Mixtures mixtures{memory, GetParam()};
  fragments::FragmentSet group{memory.take<u32>(fragments::FragmentSet::word_count(GetParam())).data()};
  std::vector<std::vector<int>> genotypes = {{0}, {0, 0}, {0, 2}, {0, 2, 2}, {0, 1, 2, 3, 3}};
};

TEST_P(FragmentProducts, GiveGenotypeLikelihoods) {
  for (const std::vector<int>& members : genotypes) {
    EXPECT_NEAR(of_genotype(members, nullptr).log10(), expected(members, 0), 1e-8);
    EXPECT_NEAR(of_genotype(members, &mixtures).log10(), expected(members, kTakenShare), 1e-8);
  }
}

TEST_P(FragmentProducts, GiveAnArtefactItsShareOfAllOrOfAGroup) {
  const std::array of_all = {0.04, 0.1, 0.2, 0.3, 0.4, 0.5};
  const std::array of_group = {0.25, 0.5, 0.8};
  for (const std::vector<int>& members : genotypes) {
    for (std::size_t index = 0; const Wide product : of_admixture({columns, members, &mixtures, 1}, of_all))
      EXPECT_NEAR(product.log10(), expected(members, kTakenShare, of_all[index++]), 1e-8);
    for (std::size_t index = 0; const Wide product : of_admixture({columns, members, &mixtures, 1, group}, of_group))
      EXPECT_NEAR(product.log10(), expected(members, kTakenShare, of_group[index++], 3), 1e-8);
  }
}

TEST_P(FragmentProducts, FindTheFragmentsThatFavourAHaplotype) {
  const auto favours = [&](int fragment) { return columns[1][fragment] > 2 * columns[2][fragment]; };
  group.assign(lanes, GetParam(), favours);
  for (int row = 0; row < columns.rows(); ++row) EXPECT_EQ(group.has(row), row < GetParam() && favours(row)) << row;
}

INSTANTIATE_TEST_SUITE_P(Depths, FragmentProducts, testing::Values(0, 1, 8, 63, 64, 65, 1000));

}  // namespace
}  // namespace plait::test
