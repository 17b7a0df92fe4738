#pragma once
// Genotypes a window as the sample's haplotypes plus a collapsed paralog (docs/model.md, "Collapsed paralogs").

#include <vector>

#include "callers/fragments/haplotype_shares.hpp"
#include "callers/genotype/artefacts.hpp"

namespace plait::genotype {

/// Reuses its memory from window to window.
class CollapsedCopySearch {
 public:
  /// Mixes the sample's posteriors with those under a paralog. `fit` is the likelihood without one. If a paralog is
  /// more probable, it is inserted before the other artefacts in `found`.
  void search(const ScoredWindow& window, const Fragments& fragments, const model::CopyNumberEvidence& copy_number,
              Wide fit, const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
              std::vector<Artefact>& found);

 private:
  /// Finds the common haplotypes, and the genotypes that have only those.
  void find_candidates(const Fragments& fragments, const HaplotypeGenotypes& genotypes);
  /// Sets `likelihoods_` for a paralog with a `share` of the reads. Out of that, `other_paralogs` may show any
  /// haplotype.
  void score_candidates(const Fragments& fragments, int paralog, double share, double other_paralogs);

  fragments::HaplotypeShares shares_;
  std::vector<int> common_;  ///< the reference, and the haplotypes that most fragments show
  std::vector<int> candidates_;
  std::vector<int> members_;  ///< of all candidates
  fragments::Mixtures mixtures_;
  std::vector<Wide> likelihoods_;  ///< by candidate
  std::vector<Wide> terms_;        ///< the same
};

}  // namespace plait::genotype
