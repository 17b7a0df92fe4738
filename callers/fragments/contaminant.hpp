#pragma once
// Genotype likelihoods of a sample whose reads include those of another diploid individual (docs/model.md,
// "Contamination"). The contaminant's own genotype is summed over.

#include "callers/fragments/haplotype_genotypes.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait::fragments {

/// The contaminant's likeliest genotype beside the sample's. The search for artefacts starts from it.
struct Contaminant {
  double fraction = 0;  ///< of the fragments
  std::array<int, 2> haplotypes{};
  Wide prior{1};

  /// Sets `mixtures` to the contaminant's effect alone.
  void mix(const Fragments& fragments, Mixtures& mixtures) const;
};

/// Reuses its memory from window to window.
class ContaminatedLikelihoods {
 public:
  /// `likelihoods` comes with those of the genotypes in a pure sample, and gets those in the contaminated one.
  Contaminant compute(const ScoredWindow& window, const HaplotypeGenotypes& genotypes, const Fragments& fragments,
                      const model::HaplotypePriors& priors, std::span<const Wide> genotype_priors, double fraction,
                      std::span<Wide> likelihoods);

 private:
  /// The reference, the members of the pure sample's best genotype, and those that most fragments prefer to them.
  std::vector<int> haplotypes_to_try(const Fragments& fragments, std::span<const int> members);

  Mixtures mixtures_;
  std::vector<Wide> with_one_;
  Columns explained_;
  std::vector<u64> preferring_;
};

}  // namespace plait::fragments
