#pragma once
// Genotypes a window as sets of haplotypes, and writes the chosen sets down as records.

#include <functional>
#include <vector>

#include "callers/artefacts.hpp"
#include "callers/phasing.hpp"
#include "callers/site_posteriors.hpp"
#include "callers/site_window.hpp"

namespace plait {

inline constexpr int kMaxPloidy = 64;

struct GenotyperSettings {
  int samples = 1;
  int ploidy = 2;
  /// Records under this QUAL get the filter LowQual. At 3, a variant is as likely to be there as not.
  double min_quality = 3;
  ModelParts parts{};
};

/// Posteriors of a window's sets, and their sums at its sites.
struct Posteriors {
  HaplotypeSets sets;
  std::vector<SitePosteriors> sites;  ///< with spares at the end
};

/// All that was worked out for a window.
struct WindowGenotypes {
  Fragments fragments;
  std::vector<Site> sites;
  /// Taking every read as the sample's own. PL and QD come from these, and so stay on GATK's scale.
  Posteriors plain;
  /// With the artefacts weighed in. GT, GQ and QUAL come from these.
  Posteriors final;
  std::vector<Artefact> artefacts;
  std::vector<int> chosen;  ///< a set for each sample
};

/// What a window lost to the budget of sets.
struct BudgetCuts {
  bool site_by_site = false;
  bool alleles = false;
};

/// Keeps its working memory from window to window; use one for each thread.
class Genotyper {
 public:
  /// A window with more sets is genotyped site by site, with as many alleles as this allows.
  static constexpr i64 kMaxSets = 20'000;
  using Observer = std::function<void(const ScoredWindow&, const WindowGenotypes&)>;

  Genotyper(const ErrorModel& model, const GenotyperSettings& settings);

  /// Appends the window's records, in order. `observer` sees the window, or each of its sites, when it is done.
  BudgetCuts call(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer = {});

 private:
  void call_sets(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer);
  [[nodiscard]] int choose_set(int sample) const;
  [[nodiscard]] SampleCall call_sample(Bases ref, const CalledSite& called, int site, int sample) const;
  void call_site(const ScoredWindow& window, int index, std::vector<Variant>& records);

  const ErrorModel* model_;
  GenotyperSettings settings_;
  int max_haplotypes_ = 2;  ///< that stay within kMaxSets
  WindowGenotypes now_;
  ArtefactSearch artefact_search_;
  SiteWindow site_window_;
  std::vector<CalledSite> called_;
};

}  // namespace plait
