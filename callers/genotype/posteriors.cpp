#include "callers/genotype/posteriors.hpp"

#include <cmath>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

/// The log10 prior of a genotype, from the site's own events. A spanning deletion's prior counts at its own site.
double genotype_prior(const Site& site, std::span<const int> genotype, const model::HaplotypePriors& priors) {
  const auto events_of = [&](int allele) { return site.is_alternate(allele) ? site.alleles[allele] : 0; };
  double orderings = 1;
  for (int i = 0; i < size_of(genotype); ++i) {
    const auto same = [&](int allele) { return events_of(allele) == events_of(genotype[i]); };
    orderings *= (i + 1.0) / static_cast<double>(std::ranges::count_if(genotype.first(i + 1), same));
  }
  double prior = std::log10(orderings);
  for (u64 left = site.events; left != 0; left &= left - 1) {
    const int event = lowest_bit(left);
    const auto copies = std::ranges::count_if(genotype, [&](int allele) { return has_bit(events_of(allele), event); });
    prior += priors.log10_of_event(event, static_cast<int>(copies));
  }
  return prior;
}

/// log10 of the summed posteriors of the genotypes that `is_counted` accepts.
template <class Predicate>
double log10_sum_if(std::span<const double> log10_posteriors, Predicate is_counted) {
  Log10Sum sum;
  for (int genotype = 0; genotype < size_of(log10_posteriors); ++genotype) {
    if (is_counted(genotype)) sum.add(log10_posteriors[genotype]);
  }
  return sum.value();
}

}  // namespace

void GenotypePosteriors::start(const HaplotypeGenotypes& genotypes, std::span<const double> log10_priors,
                               std::span<const double> log10_likelihoods) {
  genotypes_ = &genotypes;
  log10_priors_ = log10_priors;
  log10_posteriors_.resize(genotypes.count());
  std::ranges::transform(log10_priors, log10_likelihoods, log10_posteriors_.begin(), std::plus());
  log10_evidence_ = normalise();
}

void GenotypePosteriors::scale(double log10_factor) {
  for (double& posterior : log10_posteriors_) posterior += log10_factor;
}

double GenotypePosteriors::normalise() {
  Log10Sum total;
  for (const double posterior : log10_posteriors_) total.add(posterior);
  scale(-total.value());
  return total.value();
}

void SitePosteriors::start(const Site& site, const HaplotypeGenotypes& genotypes,
                           const model::HaplotypePriors& priors) {
  log10_priors_.clear();
  has_variant_.clear();
  allele_sets_.clear();
  alleles_.assign(genotypes.ploidy(), 0);
  for (bool more = true; more; more = next_multiset(alleles_, site.allele_count)) {
    log10_priors_.push_back(genotype_prior(site, alleles_, priors));
    u64& present = allele_sets_.emplace_back();
    for (const int allele : alleles_) present |= bit(allele);
    has_variant_.push_back(std::ranges::any_of(alleles_, [&](int allele) { return site.is_alternate(allele); }));
  }

  genotype_of_.clear();
  for (int index = 0; index < genotypes.count(); ++index) {
    std::ranges::transform(genotypes.members(index), alleles_.begin(),
                           [&](int member) { return site.allele_of[member]; });
    if (genotypes.ploidy() == 2) {
      const auto [low, high] = std::minmax(alleles_[0], alleles_[1]);
      genotype_of_.push_back((high * (high + 1) / 2) + low);
    } else {
      std::ranges::sort(alleles_);
      genotype_of_.push_back(multiset_index(alleles_));
    }
  }
}

void SitePosteriors::sum(const GenotypePosteriors& posteriors) {
  sums_.assign(log10_priors_.size(), {});
  for (int index = 0; index < size_of(genotype_of_); ++index)
    sums_[genotype_of_[index]].add(posteriors.log10_posterior(index));
  log10_posteriors_.resize(sums_.size());
  std::ranges::transform(sums_, log10_posteriors_.begin(), &Log10Sum::value);
  log10_no_variant_ = log10_sum_if(log10_posteriors_, [&](int genotype) { return !has_variant_[genotype]; });
}

double SitePosteriors::log10_other_than(int genotype) const {
  return log10_sum_if(log10_posteriors_, [&](int other) { return other != genotype; });
}

double SitePosteriors::log10_without(int allele) const {
  return log10_sum_if(log10_posteriors_, [&](int genotype) { return !has_bit(allele_sets_[genotype], allele); });
}

}  // namespace plait::genotype
