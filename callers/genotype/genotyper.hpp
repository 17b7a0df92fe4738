#pragma once
// Computes posteriors over a window's haplotype genotypes and sums them to sites, as Octopus does (Cooke et al. 2021).

#include <functional>
#include <vector>

#include "callers/genotype/collapsed_copies.hpp"
#include "callers/genotype/rejections.hpp"
#include "callers/genotype/site_window.hpp"
#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

/// What a window lost to the limits on haplotype genotypes and alleles.
struct BudgetCuts {
  bool site_by_site = false;
  bool alleles = false;
};

struct GenotypeRequest {
  int sample = 0;
  int ploidy = 2;
  model::CopyNumberEvidence copies{};
  bool has_forced_sites = false;  ///< then the window is genotyped even if it has no site of its own
};

/// Reuses its memory from window to window; use one for each thread.
class Genotyper {
 public:
  using Consumer = std::function<void(const ScoredWindow&, WindowGenotypes&)>;

  Genotyper(const model::ErrorModel& model, const GenotyperSettings& settings);

  /// Passes the genotyped window to `consume`. One with too many genotypes or alleles is passed site by site.
  BudgetCuts call(const ScoredWindow& window, const GenotypeRequest& request, const Consumer& consume);

 private:
  /// Fills in `genotyped_`. Returns false if the window has nothing to genotype.
  bool genotype_window(const ScoredWindow& window, const GenotypeRequest& request);
  /// If so, `choose_genotype` would give the likeliest haplotype genotype.
  bool likeliest_wins_all_sites();
  int choose_genotype();
  [[nodiscard]] bool has_too_many_alleles() const;

  const model::ErrorModel* model_;
  GenotyperSettings settings_;
  WindowGenotypes genotyped_;
  fragments::ContaminatedLikelihoods contaminated_;
  ArtefactSearch artefact_search_;
  CollapsedCopySearch copy_search_;
  RejectionSearch rejections_;
  SiteWindow site_window_;
  std::vector<int> probable_;
  std::vector<Wide> scores_;
};

}  // namespace plait::genotype
