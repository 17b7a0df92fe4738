#pragma once
// Genotype likelihoods of a sample whose reads include those of another diploid individual (docs/model.md,
// "Contamination"). The contaminant's own genotype is summed over.

#include "callers/genotype/haplotype_genotypes.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait::genotype {

/// The contaminant's likeliest genotype beside the sample's. The search for artefacts starts from it.
struct Contaminant {
  double fraction = 0;  ///< of the fragments
  std::array<int, 2> haplotypes{};
  double log10_prior = 0;

  [[nodiscard]] Mixture mixture(const Fragments& fragments, int fragment) const {
    const std::span<const double> likelihoods = fragments.likelihoods(fragment);
    return {1 - fraction, fraction * (likelihoods[haplotypes[0]] + likelihoods[haplotypes[1]]) / 2};
  }
};

/// Reuses its memory from window to window.
class ContaminatedLikelihoods {
 public:
  /// `log10s` comes with the genotypes' likelihoods in a pure sample, and gets those in the contaminated one.
  Contaminant compute(const ScoredWindow& window, const HaplotypeGenotypes& genotypes, const Fragments& fragments,
                      const model::HaplotypePriors& priors, std::span<const double> log10_priors, double fraction,
                      std::vector<double>& log10s);

 private:
  GenotypeLikelihoods likelihoods_;
  std::vector<Mixture> mixtures_;
  std::vector<double> with_one_;
  std::vector<Log10Sum> sums_;
};

}  // namespace plait::genotype
