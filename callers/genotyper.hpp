#pragma once
// Genotypes a window as sets of haplotypes, and writes the chosen sets down as records.

#include <vector>

#include "callers/phasing.hpp"
#include "callers/site_posteriors.hpp"

namespace plait {

struct GenotyperSettings {
  int samples = 1;
  int ploidy = 2;
  /// Records under this QUAL get the filter LowQual.
  double min_quality = 10;
};

/// Keeps its working memory from window to window; use one for each thread.
class Genotyper {
 public:
  Genotyper(const ErrorModel& model, const GenotyperSettings& settings) : model_(&model), settings_(settings) {}

  /// Appends the window's records, in order.
  void call(const ScoredWindow& window, std::vector<Variant>& records);

 private:
  [[nodiscard]] int choose_set(int sample) const;
  [[nodiscard]] SampleCall call_sample(const CalledSite& called, const SitePosteriors& posteriors, int sample) const;
  void call_site(const ScoredWindow& window, int index, std::vector<Variant>& records);

  const ErrorModel* model_;
  GenotyperSettings settings_;
  Fragments fragments_;
  HaplotypeSets sets_;
  std::vector<Site> sites_;
  std::vector<SitePosteriors> posteriors_;  ///< for `sites_`, with spares
  std::vector<int> chosen_;                 ///< a set for each sample
  std::vector<CalledSite> called_;
};

}  // namespace plait
