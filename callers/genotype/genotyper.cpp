#include "callers/genotype/genotyper.hpp"

#include <algorithm>

#include "callers/genotype/rejections.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

int max_haplotypes(int ploidy) {
  int haplotypes = 2;
  while (haplotypes < kMaxHaplotypes && multisets_fit(haplotypes + 1, ploidy, kMaxGenotypes)) ++haplotypes;
  return haplotypes;
}

}  // namespace

Genotyper::Genotyper(const model::ErrorModel& model, const GenotyperSettings& settings)
    : model_(&model), settings_(settings), artefact_search_(model, settings.parts) {}

BudgetCuts Genotyper::call(const ScoredWindow& window, const GenotypeRequest& request, const Consumer& consume) {
  if (window.haplotypes.empty()) return {};
  const int ploidy = request.ploidy;
  if (multisets_fit(size_of(window.haplotypes), ploidy, kMaxGenotypes)) {
    if (!genotype_window(window, request)) return {};
    if (!has_too_many_alleles()) {
      consume(window, genotyped_);
      return {};
    }
  }
  BudgetCuts cuts{.site_by_site = true};
  std::vector<Site> sites;
  find_sites(window, settings_.spanning_deletions, sites);
  const int max_alleles = std::min(max_haplotypes(ploidy), settings_.max_alternate_alleles + 1);
  for (const Site& site : sites) {
    const ScoredWindow part = site_window_.cut(window, site, max_alleles);
    if (genotype_window(part, request)) consume(part, genotyped_);
    cuts.alleles = cuts.alleles || site_window_.lost_alleles();
  }
  return cuts;
}

bool Genotyper::genotype_window(const ScoredWindow& window, const GenotypeRequest& request) {
  find_sites(window, settings_.spanning_deletions, genotyped_.sites);
  if (genotyped_.sites.empty() && !request.has_forced_sites) return false;
  WindowGenotypes& out = genotyped_;
  out.sample = &model_->learnt().samples[request.sample];
  out.fragments.load(window, settings_.parts.has(model::Part::kMappingQuality));
  out.genotypes.list(size_of(window.haplotypes), request.ploidy);
  out.priors.start(window, *model_, request.ploidy, model_->divergence(request.sample));
  out.log10_priors.resize(out.genotypes.count());
  for (int genotype = 0; genotype < out.genotypes.count(); ++genotype)
    out.log10_priors[genotype] = out.priors.log10_of_genotype(out.genotypes.members(genotype));
  likelihoods_.compute(out.genotypes, out.fragments, out.log10_likelihoods);
  Contaminant contaminant;
  if (const double fraction = model_->contamination(request.sample); fraction > 0 && request.ploidy > 0)
    contaminant = contaminated_.compute(window, out.genotypes, out.fragments, out.priors, out.log10_priors, fraction,
                                        out.log10_likelihoods);
  out.plain.haplotypes.start(out.genotypes, out.log10_priors, out.log10_likelihoods);

  GenotypePosteriors& posteriors = out.final.haplotypes = out.plain.haplotypes;
  out.artefacts.clear();
  const double fit = artefact_search_.search(window, out.fragments, request.sample, out.priors, posteriors,
                                             out.artefacts, request.copies, contaminant);
  copy_search_.search(window, out.fragments, request.copies, fit, out.priors, posteriors, out.artefacts);
  for (int site = 0; site < size_of(out.sites); ++site) out.sum(site);
  out.chosen = choose_genotype(out.final);
  find_rejected_alleles(out);
  return true;
}

// The most probable haplotype genotype would be penalised for every uncertain phase. Genotypes are therefore ranked by
// the product of their site posteriors, and only ties by their own posterior. All records still come from one genotype.
int Genotyper::choose_genotype(const Posteriors& final) const {
  int best = 0;
  std::pair<double, double> best_score;
  for (int genotype = 0; genotype < final.haplotypes.genotypes().count(); ++genotype) {
    double sum = 0;
    for (const SitePosteriors& site : std::span(final.sites).first(genotyped_.sites.size()))
      sum += site.log10_posterior(site.genotype_of(genotype));
    if (const std::pair score(sum, final.haplotypes.log10_posterior(genotype)); genotype == 0 || score > best_score) {
      best = genotype;
      best_score = score;
    }
  }
  return best;
}

bool Genotyper::has_too_many_alleles() const {
  return std::ranges::any_of(genotyped_.sites, [&](const Site& site) {
    return site.allele_count - 1 > settings_.max_alternate_alleles &&
           size_of(genotyped_.called_alleles(site)) - 1 > settings_.max_alternate_alleles;
  });
}

}  // namespace plait::genotype
