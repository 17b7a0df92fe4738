#pragma once
// Genotypes a window that may lie in a collapsed copy: the sample's own haplotypes, and the copy's on top of them.

#include <vector>

#include "callers/genotype/artefacts.hpp"

namespace plait::genotype {

/// Keeps its working memory from window to window.
class CollapsedCopySearch {
 public:
  /// Mixes the sample's posteriors with those that hold in a collapsed copy. `log10_own_fit` is the likelihood without
  /// one. If the copy is the likelier, its haplotype goes to the front of the sample's artefacts, which end `found`.
  void weigh(const ScoredWindow& window, const Fragments& fragments, int sample,
             const model::CopyNumberEvidence& copies, double log10_own_fit, const model::HaplotypePriors& priors,
             GenotypePosteriors& posteriors, std::vector<Artefact>& found);

 private:
  void find_common_haplotypes(const Fragments& fragments, Range own, int haplotypes);
  /// Of the copy's share of the reads, `other_copies` may show any haplotype.
  [[nodiscard]] double log10_likelihood(const Fragments& fragments, std::span<const int> members, const Artefact& copy,
                                        double other_copies) const;

  std::vector<int> common_;      ///< the reference, and the haplotypes that most fragments show
  std::vector<double> on_all_;   ///< by fragment: its likelihood on all haplotypes, by their shares of the reads
  std::vector<Log10Sum> terms_;  ///< by set
};

}  // namespace plait::genotype
