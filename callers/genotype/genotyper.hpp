#pragma once
// Genotypes a window as sets of haplotypes.

#include <functional>
#include <vector>

#include "callers/genotype/collapsed_copies.hpp"
#include "callers/genotype/site_window.hpp"
#include "callers/records/window_records.hpp"

namespace plait {

/// What a window lost to the budgets of sets and alleles.
struct BudgetCuts {
  bool site_by_site = false;
  bool alleles = false;
};

/// Keeps its working memory from window to window; use one for each thread.
class Genotyper {
 public:
  using Observer = std::function<void(const ScoredWindow&, const WindowGenotypes&)>;

  Genotyper(const ErrorModel& model, const GenotyperSettings& settings);

  /// Appends the window's records, in order. `observer` sees the window, or each of its sites, when it is weighed.
  BudgetCuts call(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer = {},
                  WindowRequest request = {});

 private:
  /// False if there is nothing to write.
  bool weigh(const ScoredWindow& window, const WindowRequest& request);
  void group_samples(const ScoredWindow& window, std::span<const int> ploidies);
  [[nodiscard]] int choose_set(int sample) const;
  [[nodiscard]] bool has_too_many_alleles() const;

  const ErrorModel* model_;
  GenotyperSettings settings_;
  std::vector<int> usual_ploidies_;
  std::vector<std::pair<int, Divergence>> kinds_;  ///< the ploidy and divergence of each group
  WindowGenotypes now_;
  ArtefactSearch artefact_search_;
  CollapsedCopySearch copy_search_;
  SiteWindow site_window_;
};

}  // namespace plait
