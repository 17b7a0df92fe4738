#include "callers/genotype/genotyper.hpp"

#include <vector>

#include "callers/genotype/window_genotyper.hpp"

namespace plait::genotype {
namespace {

int max_haplotypes(int ploidy) {
  int haplotypes = 2;
  while (haplotypes < kMaxHaplotypes && multisets_fit(haplotypes + 1, ploidy, kMaxGenotypes)) ++haplotypes;
  return haplotypes;
}

}  // namespace

BudgetCuts Genotyper::call(const ScoredWindow& window, const model::SampleRates& rates, const GenotypeRequest& request,
                           const Consumer& consume) {
  if (window.haplotypes.empty()) return {};
  Workspace memory(arena_);
  WindowGenotypes genotyped;
  const auto genotype = [&](const ScoredWindow& part) {
    arena_.clear();
    return genotype_window(SerialLanes(), memory, part, rates, settings_, request, genotyped);
  };
  if (multisets_fit(size_of(window.haplotypes), request.ploidy, kMaxGenotypes)) {
    if (!genotype(window)) return {};
    if (!has_too_many_alleles(genotyped, settings_)) {
      consume(genotyped, memory);
      return {};
    }
  }
  BudgetCuts cuts{.site_by_site = true};
  const WorkList<Site> sites = find_sites(SerialLanes(), memory, window, settings_.spanning_deletions);
  const int max_alleles = std::min(max_haplotypes(request.ploidy), settings_.max_alternate_alleles + 1);
  for (const Site& site : std::vector(sites.begin(), sites.end())) {
    const ScoredWindow part = site_window_.cut(window, site, max_alleles);
    if (genotype(part)) consume(genotyped, memory);
    cuts.alleles = cuts.alleles || site_window_.lost_alleles();
  }
  return cuts;
}

}  // namespace plait::genotype
