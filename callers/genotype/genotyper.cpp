#include "callers/genotype/genotyper.hpp"

#include <algorithm>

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
  out.genotype_priors.resize(out.genotypes.count());
  for (int genotype = 0; genotype < out.genotypes.count(); ++genotype)
    out.genotype_priors[genotype] = out.priors.of_genotype(out.genotypes.members(genotype));
  out.likelihoods.resize(out.genotypes.count());
  fragments::genotype_likelihoods(out.fragments, out.genotypes.members(), out.likelihoods);
  fragments::Contaminant contaminant;
  if (const double fraction = model_->contamination(request.sample); fraction > 0 && request.ploidy > 0)
    contaminant = contaminated_.compute(window, out.genotypes, out.fragments, out.priors, out.genotype_priors, fraction,
                                        out.likelihoods);
  out.plain.start(out.genotypes, out.genotype_priors, out.likelihoods);

  out.final = out.plain;
  out.artefacts.clear();
  const Wide fit = artefact_search_.search(window, out.fragments, request.sample, out.priors, out.final, out.artefacts,
                                           request.copies, contaminant);
  copy_search_.search(window, out.fragments, request.copies, fit, out.priors, out.final, out.artefacts);
  out.plain_sums.forget();
  out.final_sums.forget();
  out.chosen = likeliest_wins_all_sites() ? out.final.likeliest() : choose_genotype();
  rejections_.find(out);
  return true;
}

// A site's genotype wins if it has a clear majority of the posterior, which a few haplotype genotypes can show.
bool Genotyper::likeliest_wins_all_sites() {
  constexpr double kMajority = 0.501;
  constexpr double kLeastCounted = 1e-3;
  const std::span<const double> posteriors = genotyped_.final.as_doubles();
  const int likeliest = genotyped_.final.likeliest();
  if (posteriors[likeliest] > kMajority) return true;
  probable_.clear();
  for (int genotype = 0; genotype < size_of(posteriors); ++genotype) {
    if (posteriors[genotype] >= kLeastCounted) probable_.push_back(genotype);
  }
  return std::ranges::all_of(genotyped_.sites, [&](const Site& site) {
    const int wanted = site_genotype(site, genotyped_.genotypes.members(likeliest));
    double sum = 0;
    for (const int genotype : probable_)
      sum += site_genotype(site, genotyped_.genotypes.members(genotype)) == wanted ? posteriors[genotype] : 0;
    return sum > kMajority;
  });
}

// The most probable haplotype genotype would be penalised for every uncertain phase. Genotypes are therefore ranked by
// the product of their site posteriors, and only ties by their own posterior. All records still come from one genotype.
int Genotyper::choose_genotype() {
  const HaplotypeGenotypes& genotypes = genotyped_.genotypes;
  scores_.assign(genotypes.count(), Wide(1));
  for (int site = 0; site < size_of(genotyped_.sites); ++site) {
    const SitePosteriors posteriors = genotyped_.final_at(site);
    for (int genotype = 0; genotype < genotypes.count(); ++genotype)
      scores_[genotype] *= posteriors.posterior(site_genotype(genotyped_.sites[site], genotypes.members(genotype)));
  }
  int best = 0;
  for (int genotype = 1; genotype < genotypes.count(); ++genotype) {
    const bool is_tie = scores_[genotype] == scores_[best];
    if (is_tie ? genotyped_.final.posterior(genotype) > genotyped_.final.posterior(best)
               : scores_[genotype] > scores_[best])
      best = genotype;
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
