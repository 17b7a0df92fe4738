#pragma once
// One sample's posteriors over haplotype genotypes, and their sums at each site (docs/model.md, "Genotypes").

#include <algorithm>
#include <vector>

#include "callers/genotype/haplotype_genotypes.hpp"
#include "callers/genotype/sites.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait::genotype {

class GenotypePosteriors {
 public:
  /// Bayes' rule. `genotypes` and `log10_priors` must outlive the calls below.
  void start(const HaplotypeGenotypes& genotypes, std::span<const double> log10_priors,
             std::span<const double> log10_likelihoods);

  [[nodiscard]] const HaplotypeGenotypes& genotypes() const { return *genotypes_; }
  [[nodiscard]] double log10_prior(int genotype) const { return log10_priors_[genotype]; }
  [[nodiscard]] double log10_posterior(int genotype) const { return log10_posteriors_[genotype]; }
  /// log10 of the sum of prior times likelihood, as `start` found it.
  [[nodiscard]] double log10_evidence() const { return log10_evidence_; }
  [[nodiscard]] int likeliest() const {
    return static_cast<int>(std::ranges::max_element(log10_posteriors_) - log10_posteriors_.begin());
  }

  /// Adds another explanation of the reads under a genotype. The posteriors sum to 1 again after `normalise`.
  void add(int genotype, double log10_term) {
    log10_posteriors_[genotype] = log10_sum(log10_posteriors_[genotype], log10_term);
  }
  void scale(double log10_factor);
  /// Returns log10 of their previous sum.
  double normalise();

 private:
  const HaplotypeGenotypes* genotypes_ = nullptr;
  std::span<const double> log10_priors_;
  std::vector<double> log10_posteriors_;
  double log10_evidence_ = 0;
};

/// The posteriors of a site's genotypes: sums over the haplotype genotypes that have them.
class SitePosteriors {
 public:
  /// Lists the site's genotypes.
  void start(const Site& site, const HaplotypeGenotypes& genotypes, const model::HaplotypePriors& priors);
  void sum(const GenotypePosteriors& posteriors);

  /// The index of the genotype that a haplotype genotype has at the site.
  [[nodiscard]] int genotype_of(int haplotype_genotype) const { return genotype_of_[haplotype_genotype]; }
  [[nodiscard]] double log10_posterior(int genotype) const { return log10_posteriors_[genotype]; }

  /// log10 of the posterior that the sample has any other genotype.
  [[nodiscard]] double log10_other_than(int genotype) const;

  /// log10 of the posterior that the sample lacks the allele.
  [[nodiscard]] double log10_without(int allele) const;

  /// log10 of the posterior that the sample has only REF and spanning deletions.
  [[nodiscard]] double log10_no_variant() const { return log10_no_variant_; }

  /// log10 of the genotype's likelihood, up to a constant: the posterior with this site's prior taken out.
  [[nodiscard]] double log10_likelihood(int genotype) const {
    return log10_posterior(genotype) - log10_priors_[genotype];
  }

 private:
  std::vector<int> genotype_of_;
  std::vector<double> log10_priors_;
  std::vector<double> log10_posteriors_;
  double log10_no_variant_ = 0;
  std::vector<u64> allele_sets_;  ///< a mask of each genotype's alleles
  std::vector<bool> has_variant_;
  std::vector<Log10Sum> sums_;
  std::vector<int> alleles_;
};

}  // namespace plait::genotype
