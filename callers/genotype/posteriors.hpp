#pragma once

#include <vector>

#include "callers/genotype/haplotype_genotypes.hpp"
#include "callers/genotype/sites.hpp"

namespace plait {

/// The posteriors of haplotype sets, summed to the genotypes of one site.
class SitePosteriors {
 public:
  void sum(const Site& site, const HaplotypeGenotypes& sets, int samples);
  /// For the same site and sets, with other posteriors.
  void sum_again(const HaplotypeGenotypes& sets, int samples);

  /// The index of the genotype that a set has at the site.
  [[nodiscard]] int genotype_of(int set) const { return genotype_of_[set]; }
  [[nodiscard]] double log10_posterior(int sample, int genotype) const {
    return log10_posteriors_[(sample * genotypes_) + genotype];
  }

  /// log10 of the chance that the sample has any other genotype.
  [[nodiscard]] double log10_other_than(int sample, int genotype) const;

  /// log10 of the chance that the sample lacks the allele.
  [[nodiscard]] double log10_without(int sample, int allele) const;

  /// log10 of the chance that the sample has only the reference and spanning deletions.
  [[nodiscard]] double log10_no_variant(int sample) const { return log10_no_variant_[sample]; }

  /// log10 of the genotype's likelihood, up to a constant: the posterior with this site's prior taken out.
  [[nodiscard]] double log10_likelihood(int sample, int genotype) const {
    return log10_posterior(sample, genotype) - log10_priors_[genotype];
  }

 private:
  int genotypes_ = 0;
  std::vector<int> genotype_of_;
  std::vector<double> log10_priors_;
  std::vector<double> log10_posteriors_;
  std::vector<double> log10_no_variant_;
  std::vector<u64> allele_sets_;  ///< by genotype
  std::vector<bool> has_variant_;
  std::vector<Log10Sum> sums_;
  std::vector<int> alleles_;
};

}  // namespace plait
