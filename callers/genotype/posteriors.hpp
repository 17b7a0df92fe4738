#pragma once
// One sample's posteriors over haplotype genotypes, and their sums at each site (docs/model.md, "Genotypes").

#include <algorithm>
#include <vector>

#include "callers/fragments/haplotype_genotypes.hpp"
#include "callers/genotype/sites.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait::genotype {

using fragments::Fragments;
using fragments::HaplotypeGenotypes;

class GenotypePosteriors {
 public:
  /// Bayes' rule. `genotypes` and `priors` must outlive the calls below.
  void start(const HaplotypeGenotypes& genotypes, std::span<const Wide> priors, std::span<const Wide> likelihoods);

  [[nodiscard]] const HaplotypeGenotypes& genotypes() const { return *genotypes_; }
  [[nodiscard]] Wide prior(int genotype) const { return priors_[genotype]; }
  [[nodiscard]] Wide posterior(int genotype) const { return posteriors_[genotype]; }
  /// The sum of prior times likelihood, as `start` found it.
  [[nodiscard]] Wide evidence() const { return evidence_; }

  /// These two are as of the last `start` or `normalise`. A posterior that is too small for a double is 0 here.
  [[nodiscard]] int likeliest() const { return likeliest_; }
  [[nodiscard]] std::span<const double> as_doubles() const { return doubles_; }

  /// Adds another explanation of the reads under a genotype. The posteriors sum to 1 again after `normalise`.
  void add(int genotype, Wide term) { posteriors_[genotype] += term; }
  void scale(Wide factor);
  /// Returns their previous sum.
  Wide normalise();

 private:
  const HaplotypeGenotypes* genotypes_ = nullptr;
  std::span<const Wide> priors_;
  std::vector<Wide> posteriors_;
  Buffer<double> doubles_;
  Wide evidence_;
  int likeliest_ = 0;
};

/// The index, in VCF's order, of the genotype that `haplotypes` have at the site.
int site_genotype(const Site& site, std::span<const int> haplotypes);

/// Sums the posteriors of haplotype genotypes to those of a site's genotypes.
void sum_posteriors(const Site& site, const GenotypePosteriors& posteriors, std::vector<Wide>& sums);

/// A view of those sums.
class SitePosteriors {
 public:
  SitePosteriors(const Site& site, const HaplotypeGenotypes& genotypes, const model::HaplotypePriors& priors,
                 std::span<const Wide> sums)
      : site_(&site), genotypes_(&genotypes), priors_(&priors), sums_(sums) {}

  /// The number of the site's genotypes.
  [[nodiscard]] int count() const { return size_of(sums_); }
  /// A genotype's alleles, ascending. They are numbered as the first haplotype genotypes are.
  [[nodiscard]] std::span<const int> alleles(int genotype) const { return genotypes_->members(genotype); }
  [[nodiscard]] Wide posterior(int genotype) const { return sums_[genotype]; }

  /// The posterior that the sample has any other genotype.
  [[nodiscard]] Wide other_than(int genotype) const;
  /// The posterior that the sample has none of a mask of alleles.
  [[nodiscard]] Wide without(u64 allele_mask) const;
  /// The posterior that the sample has only REF and spanning deletions.
  [[nodiscard]] Wide no_variant() const;

  /// The genotype's likelihood, up to a factor: the posterior with this site's prior taken out.
  [[nodiscard]] Wide likelihood(int genotype) const;

 private:
  const Site* site_;
  const HaplotypeGenotypes* genotypes_;
  const model::HaplotypePriors* priors_;
  std::span<const Wide> sums_;
};

}  // namespace plait::genotype
