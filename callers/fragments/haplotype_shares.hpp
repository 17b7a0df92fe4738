#pragma once
// Estimates each haplotype's share of the fragments by expectation-maximisation, whatever the ploidy.

#include "callers/fragments/fragments.hpp"
#include "callers/fragments/product_chains.hpp"

namespace plait::fragments {

struct HaplotypeShares {
  const double* shares;  ///< by haplotype
  const double* on_all;  ///< a column of each fragment's likelihood on the mixture of all haplotypes
};

/// There must be a fragment.
template <LaneGroup Lanes>
PLAIT_HD HaplotypeShares estimate_shares(Lanes lanes, Workspace& memory, const Fragments& fragments) {
  constexpr int kRounds = 12;
  const Columns likelihoods = fragments.likelihoods();
  const int haplotypes = fragments.haplotypes();
  const int count = fragments.count();
  double* shares = memory.fill(lanes, haplotypes, [&](int) { return 1.0 / haplotypes; }).data();
  const Columns columns(memory, 2, count);
  double* on_all = columns[0];
  double* weights = columns[1];
  for (int round = 0; round < kRounds; ++round) {
    lanes.each(likelihoods.rows() / kChains, [=](int group) {
      const int first = group * kChains;
      std::array<double, kChains> totals{};
      for (int h = 0; h < haplotypes; ++h) {
        for (int i = 0; i < kChains; ++i) totals[i] += shares[h] * likelihoods[h][first + i];
      }
      for (int i = 0; i < kChains; ++i) {
        on_all[first + i] = totals[i];
        weights[first + i] = first + i < count ? 1 / (totals[i] * count) : 0;
      }
    });
    lanes.each(haplotypes, [=](int h) {
      std::array<double, kChains> sums{};
      for (int first = 0; first < likelihoods.rows(); first += kChains) {
        for (int i = 0; i < kChains; ++i) sums[i] += likelihoods[h][first + i] * weights[first + i];
      }
      shares[h] *= (sums[0] + sums[2]) + (sums[1] + sums[3]);
    });
  }
  return {shares, on_all};
}

}  // namespace plait::fragments
