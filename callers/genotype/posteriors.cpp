#include "callers/genotype/posteriors.hpp"

#include <algorithm>
#include <cmath>

#include "plait/detail/base/multisets.hpp"

namespace plait {
namespace {

/// The prior of a genotype from the site's own events. A spanning deletion's prior stays with the deletion.
double genotype_prior(const Site& site, std::span<const int> genotype, const HaplotypeGenotypes& sets) {
  const auto events_of = [&](int allele) { return site.is_alternate(allele) ? site.alleles[allele] : 0; };
  double orderings = 1;
  for (int i = 0; i < size_of(genotype); ++i) {
    const auto same = [&](int allele) { return events_of(allele) == events_of(genotype[i]); };
    orderings *= (i + 1.0) / static_cast<double>(std::ranges::count_if(genotype.first(i + 1), same));
  }
  double prior = std::log10(orderings);
  for (u64 left = site.events; left != 0; left &= left - 1) {
    const int event = std::countr_zero(left);
    const auto copies = std::ranges::count_if(genotype, [&](int allele) { return has_bit(events_of(allele), event); });
    prior += sets.priors().log10_of_event(event, static_cast<int>(copies));
  }
  return prior;
}

}  // namespace

void SitePosteriors::sum(const Site& site, const HaplotypeGenotypes& sets, int samples) {
  log10_priors_.clear();
  has_variant_.clear();
  allele_sets_.clear();
  alleles_.assign(sets.ploidy(), 0);
  for (bool more = true; more; more = next_multiset(alleles_, site.allele_count)) {
    log10_priors_.push_back(genotype_prior(site, alleles_, sets));
    u64& present = allele_sets_.emplace_back();
    for (const int allele : alleles_) present |= bit(allele);
    has_variant_.push_back(std::ranges::any_of(alleles_, [&](int allele) { return site.is_alternate(allele); }));
  }
  genotypes_ = size_of(log10_priors_);

  genotype_of_.clear();
  for (int set = 0; set < sets.count(); ++set) {
    std::ranges::transform(sets.members(set), alleles_.begin(), [&](int member) { return site.allele_of[member]; });
    if (sets.ploidy() == 2) {
      const auto [low, high] = std::minmax(alleles_[0], alleles_[1]);
      genotype_of_.push_back((high * (high + 1) / 2) + low);
    } else {
      std::ranges::sort(alleles_);
      genotype_of_.push_back(multiset_index(alleles_));
    }
  }
  sum_again(sets, samples);
}

void SitePosteriors::sum_again(const HaplotypeGenotypes& sets, int samples) {
  log10_posteriors_.clear();
  log10_no_variant_.clear();
  for (int sample = 0; sample < samples; ++sample) {
    sums_.assign(genotypes_, {});
    for (int set = 0; set < sets.count(); ++set) sums_[genotype_of_[set]].add(sets.log10_posterior(sample, set));
    Log10Sum no_variant;
    for (int genotype = 0; genotype < genotypes_; ++genotype) {
      log10_posteriors_.push_back(sums_[genotype].value());
      if (!has_variant_[genotype]) no_variant.add(log10_posteriors_.back());
    }
    log10_no_variant_.push_back(no_variant.value());
  }
}

double SitePosteriors::log10_other_than(int sample, int genotype) const {
  Log10Sum others;
  for (int other = 0; other < genotypes_; ++other) {
    if (other != genotype) others.add(log10_posterior(sample, other));
  }
  return others.value();
}

double SitePosteriors::log10_without(int sample, int allele) const {
  Log10Sum lacking;
  for (int genotype = 0; genotype < genotypes_; ++genotype) {
    if (!has_bit(allele_sets_[genotype], allele)) lacking.add(log10_posterior(sample, genotype));
  }
  return lacking.value();
}

}  // namespace plait
