#include "callers/genotype/haplotype_genotypes.hpp"

#include <algorithm>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {

void HaplotypeGenotypes::list(int haplotypes, int ploidy) {
  ploidy_ = ploidy;
  count_ = static_cast<int>(multiset_count(haplotypes, ploidy));
  members_.clear();
  each_multiset(haplotypes, ploidy,
                [&](std::span<const int> members) { members_.insert(members_.end(), members.begin(), members.end()); });
}

template <class Foreign>
void GenotypeLikelihoods::add(const HaplotypeGenotypes& genotypes, const Fragments& fragments, Foreign foreign,
                              std::span<double> log10s, Mixture overall) {
  const int ploidy = genotypes.ploidy();
  // A factor has at most 6 powers of ten above 1, and `orders_of_magnitude` below. A batch must fit in a double.
  constexpr int kMaxOrders = 290;
  const int factors = std::min(kMaxOrders / 6, kMaxOrders / fragments.orders_of_magnitude());
  for (int first = 0; first < fragments.count(); first += factors) {
    products_.assign(genotypes.count(), 1.0);
    for (int fragment = first; fragment < std::min(fragments.count(), first + factors); ++fragment) {
      const std::span<const double> likelihoods = fragments.likelihoods(fragment);
      const double on_foreign = foreign(fragment);
      // The fast path for diploids: in VCF's order, their members need no table.
      double* product = products_.data();
      for (std::size_t second = 0; ploidy == 2 && second < likelihoods.size(); product += ++second) {
        const double on_second = likelihoods[second];
        for (std::size_t other = 0; other <= second; ++other)
          product[other] *= on_foreign + likelihoods[other] + on_second;
      }
      for (int genotype = 0; ploidy != 2 && genotype < genotypes.count(); ++genotype) {
        double sum = on_foreign;
        for (const int member : genotypes.members(genotype)) sum += likelihoods[member];
        products_[genotype] *= sum;
      }
    }
    for (int genotype = 0; genotype < genotypes.count(); ++genotype)
      log10s[genotype] += std::log10(products_[genotype]);
  }
  for (int genotype = 0; fragments.have_duplications() && genotype < genotypes.count(); ++genotype)
    log10s[genotype] += fragments.log10_exposure(
        overall.other + (overall.own * fragments.mean_duplicated(genotypes.members(genotype))));
}

void GenotypeLikelihoods::compute_with_mixtures(const HaplotypeGenotypes& genotypes, const Fragments& fragments,
                                                std::span<const Mixture> mixtures, Mixture overall,
                                                std::vector<double>& log10s) {
  const int ploidy = genotypes.ploidy();
  Log10Product weights;
  for (const Mixture& mixture : mixtures) weights.multiply(mixture.own / ploidy);
  log10s.assign(genotypes.count(), weights.value());
  const auto foreign = [&](int fragment) { return ploidy * mixtures[fragment].other / mixtures[fragment].own; };
  add(genotypes, fragments, foreign, log10s, overall);
}

void GenotypeLikelihoods::compute(const HaplotypeGenotypes& genotypes, const Fragments& fragments,
                                  std::vector<double>& log10s) {
  log10s.assign(genotypes.count(), 0);
  if (genotypes.ploidy() == 0) return;
  add(genotypes, fragments, [](int /*fragment*/) { return 0.0; }, log10s);
  // `add` took sums over the members, where a fragment's likelihood is their mean.
  const double log10_divisor = fragments.count() * std::log10(genotypes.ploidy());
  for (double& log10 : log10s) log10 -= log10_divisor;
}

}  // namespace plait::genotype
