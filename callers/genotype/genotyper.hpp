#pragma once
// Genotypes any window on the host, if need be site by site.

#include <functional>

#include "callers/genotype/site_window.hpp"
#include "callers/genotype/window_genotypes.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait::genotype {

/// What a window lost to the limits on haplotype genotypes and alleles.
struct BudgetCuts {
  bool site_by_site = false;
  bool alleles = false;
};

/// Reuses its memory from window to window; use one for each thread.
class Genotyper {
 public:
  /// It may take more from the workspace, which is cleared once it returns.
  using Consumer = std::function<void(WindowGenotypes&, Workspace&)>;

  explicit Genotyper(const GenotyperSettings& settings) : settings_(settings) {}

  /// Passes the genotyped window to `consume`. One with too many genotypes or alleles is passed site by site.
  BudgetCuts call(const ScoredWindow& window, const model::SampleRates& rates, const GenotypeRequest& request,
                  const Consumer& consume);

 private:
  GenotyperSettings settings_;
  Arena arena_ = host_arena();
  SiteWindow site_window_;
};

}  // namespace plait::genotype
