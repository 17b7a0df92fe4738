#include "callers/genotype/genotyper.hpp"

#include <algorithm>
#include <limits>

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
    : model_(&model), settings_(settings), artefact_search_(model, settings.parts) {
  genotyped_.model = &model.learnt();
  genotyped_.samples.resize(settings.samples);
}

BudgetCuts Genotyper::call(const ScoredWindow& window, const GenotypeRequest& request, const Consumer& consume) {
  if (window.haplotypes.empty()) return {};
  const int ploidy = std::ranges::max(request.ploidies);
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
  genotyped_.fragments.load(window, settings_.samples, settings_.parts.has(model::Part::kMappingQuality));
  group_samples(window, request.ploidies);
  genotyped_.artefacts.clear();
  for (int index = 0; index < settings_.samples; ++index) {
    SampleGenotypes& sample = genotyped_.samples[index];
    const SampleGroup& group = *sample.group;
    likelihoods_.compute(group.genotypes, genotyped_.fragments, index, contamination_in(window, group.priors),
                         sample.log10_likelihoods);
    sample.plain.haplotypes.start(group.genotypes, group.log10_priors, sample.log10_likelihoods);

    GenotypePosteriors& posteriors = sample.final.haplotypes = sample.plain.haplotypes;
    const model::CopyNumberEvidence copies =
        request.copies.empty() ? model::CopyNumberEvidence() : request.copies[index];
    const double fit = artefact_search_.search(window, genotyped_.fragments, index, group.priors, posteriors,
                                               genotyped_.artefacts, copies);
    copy_search_.search(window, genotyped_.fragments, index, copies, fit, group.priors, posteriors,
                        genotyped_.artefacts);
  }
  for (int site = 0; site < size_of(genotyped_.sites); ++site) genotyped_.sum(site);
  for (SampleGenotypes& sample : genotyped_.samples) sample.chosen = choose_genotype(sample.final);
  find_rejected_alleles(window, genotyped_);
  return true;
}

void Genotyper::group_samples(const ScoredWindow& window, std::span<const int> ploidies) {
  const auto kind_of = [&](int sample) { return std::pair(ploidies[sample], model_->divergence(sample)); };
  kinds_.clear();
  for (int sample = 0; sample < size_of(ploidies); ++sample) {
    if (std::ranges::count(kinds_, kind_of(sample)) == 0) kinds_.push_back(kind_of(sample));
  }
  genotyped_.groups.resize(kinds_.size());
  for (int sample = 0; sample < size_of(ploidies); ++sample)
    genotyped_.samples[sample].group = &genotyped_.groups[std::ranges::find(kinds_, kind_of(sample)) - kinds_.begin()];
  for (std::size_t index = 0; index < kinds_.size(); ++index) {
    SampleGroup& group = genotyped_.groups[index];
    group.genotypes.list(size_of(window.haplotypes), kinds_[index].first);
    group.priors.start(window, *model_, kinds_[index].first, kinds_[index].second);
    group.log10_priors.resize(group.genotypes.count());
    for (int genotype = 0; genotype < group.genotypes.count(); ++genotype)
      group.log10_priors[genotype] = group.priors.log10_of_genotype(group.genotypes.members(genotype));
  }
}

// The contaminant has a variant in the window with the prior of the window's most probable event.
Contamination Genotyper::contamination_in(const ScoredWindow& window, const model::HaplotypePriors& priors) const {
  Contamination contamination{settings_.contamination, -std::numeric_limits<double>::infinity()};
  for (int event = 0; contamination.fraction > 0 && event < size_of(window.events); ++event)
    contamination.log10_varies = std::max(contamination.log10_varies, priors.log10_of_haplotype(bit(event)));
  return contamination;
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
