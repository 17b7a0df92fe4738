#include "callers/fragments/haplotype_shares.hpp"

#include "callers/fragments/lanes.hpp"

namespace plait::fragments {
namespace {

/// One round of expectation-maximisation. `on_all` and `weights` are columns to work in.
PLAIT_WITH_AVX2 void improve_shares(const Fragments& fragments, std::span<double> shares, double* on_all,
                                    double* weights) {
  const Columns& likelihoods = fragments.likelihoods();
  const int rows = likelihoods.rows();
  const double count = fragments.count();
  for (int row = 0; row < rows; row += kLanes) {
    Lanes total{};
    for (int h = 0; h < size_of(shares); ++h) total += shares[h] * load_lanes(likelihoods[h] + row);
    store_lanes(total, on_all + row);
    store_lanes(1 / (total * count), weights + row);
  }
  std::fill(weights + fragments.count(), weights + rows, 0);
  for (int h = 0; h < size_of(shares); ++h) {
    Lanes sum{};
    for (int row = 0; row < rows; row += kLanes) sum += load_lanes(likelihoods[h] + row) * load_lanes(weights + row);
    shares[h] *= (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }
}

}  // namespace

void HaplotypeShares::estimate(const Fragments& fragments) {
  constexpr int kRounds = 12;
  shares_.fill(1.0 / fragments.haplotypes());
  columns_.assign(2, fragments.count(), 0);
  for (int round = 0; round < kRounds; ++round)
    improve_shares(fragments, std::span(shares_).first(fragments.haplotypes()), columns_[0], columns_[1]);
}

}  // namespace plait::fragments
