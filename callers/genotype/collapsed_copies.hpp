#pragma once
// Genotypes a window as the sample's haplotypes plus a collapsed paralog (docs/model.md, "Collapsed paralogs").

#include <vector>

#include "callers/genotype/artefacts.hpp"

namespace plait::genotype {

/// Reuses its memory from window to window.
class CollapsedCopySearch {
 public:
  /// Mixes the sample's posteriors with those under a paralog. `log10_fit` is the likelihood without one. If a paralog
  /// is more probable, it is inserted before the other artefacts in `found`.
  void search(const ScoredWindow& window, const Fragments& fragments, const model::CopyNumberEvidence& copy_number,
              double log10_fit, const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
              std::vector<Artefact>& found);

 private:
  void find_common_haplotypes(const Fragments& fragments, int haplotypes);
  /// Out of the paralog's fraction of the reads, `other_paralogs` may show any haplotype.
  [[nodiscard]] double log10_likelihood(const Fragments& fragments, std::span<const int> members,
                                        const Artefact& paralog, double other_paralogs) const;

  std::vector<int> common_;      ///< the reference, and the haplotypes that most fragments show
  std::vector<double> on_all_;   ///< each fragment's likelihood on the mixture of all haplotypes
  std::vector<Log10Sum> terms_;  ///< by genotype
};

}  // namespace plait::genotype
