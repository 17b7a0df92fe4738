// The vector loops against the plain formulas.

#include "callers/fragments/products.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "callers/fragments/fragments.hpp"
#include "callers/fragments/preferences.hpp"

namespace plait::test {
namespace {

/// The parameter is the number of fragments.
class FragmentProducts : public testing::TestWithParam<int> {
 protected:
  static constexpr int kHaplotypes = 4;
  static constexpr double kTakenShare = 0.1;

  /// The first haplotype has the least likelihood throughout, and the last has taken a share as an artefact.
  FragmentProducts() : group(fragments::set_words(GetParam())) {
    columns.assign(kHaplotypes, GetParam(), 1);
    for (int fragment = 0; fragment < GetParam(); ++fragment) {
      columns[0][fragment] = fragments::kMinLikelihood;
      for (int h = 1; h < kHaplotypes; ++h)
        columns[h][fragment] = std::pow(0.1, static_cast<double>(mix((fragment * kHaplotypes) + h) % 16));
      if (fragment % 3 == 0) group[fragment / 64] |= bit(fragment % 64);
    }
    mixtures.reset(GetParam());
    mixtures.add(columns[kHaplotypes - 1], kTakenShare);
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

  fragments::Columns columns;
  fragments::Mixtures mixtures;
  std::vector<u64> group;
  std::vector<std::vector<int>> genotypes = {{0}, {0, 0}, {0, 2}, {0, 2, 2}, {0, 1, 2, 3, 3}};
};

TEST_P(FragmentProducts, GiveGenotypeLikelihoods) {
  for (const std::vector<int>& members : genotypes) {
    Wide product;
    fragments::multiply_genotypes(columns, members, nullptr, {&product, 1});
    EXPECT_NEAR(product.log10(), expected(members, 0), 1e-8);
    fragments::multiply_genotypes(columns, members, &mixtures, {&product, 1});
    EXPECT_NEAR(product.log10(), expected(members, kTakenShare), 1e-8);
  }
}

TEST_P(FragmentProducts, GiveAnArtefactItsShareOfAllOrOfAGroup) {
  const std::array of_all = {0.04, 0.1, 0.2, 0.3, 0.4, 0.5};
  const std::array of_group = {0.25, 0.5, 0.8};
  for (const std::vector<int>& members : genotypes) {
    const fragments::Admixture admixture{&columns, members, &mixtures, 1};
    for (std::size_t index = 0; const Wide product : fragments::multiply_admixture(admixture, of_all))
      EXPECT_NEAR(product.log10(), expected(members, kTakenShare, of_all[index++]), 1e-8);
    for (std::size_t index = 0; const Wide product : fragments::multiply_admixture(admixture, of_group, group))
      EXPECT_NEAR(product.log10(), expected(members, kTakenShare, of_group[index++], 3), 1e-8);
  }
}

TEST_P(FragmentProducts, FindTheFragmentsThatFavourAHaplotype) {
  std::vector<u64> wanted(group.size());
  for (int fragment = 0; fragment < GetParam(); ++fragment) {
    if (columns[1][fragment] > 2 * columns[2][fragment]) wanted[fragment / 64] |= bit(fragment % 64);
  }
  fragments::find_favouring(columns[1], columns[2], columns.rows(), 2, group);
  EXPECT_EQ(group, wanted);
}

INSTANTIATE_TEST_SUITE_P(Depths, FragmentProducts, testing::Values(0, 1, 8, 63, 64, 65, 1000));

}  // namespace
}  // namespace plait::test
