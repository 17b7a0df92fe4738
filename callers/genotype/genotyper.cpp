#include "callers/genotype/genotyper.hpp"

#include <algorithm>

#include "callers/genotype/rejections.hpp"
#include "callers/records/site_record.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait {
namespace {

int haplotype_budget(int ploidy) {
  int haplotypes = 2;
  while (haplotypes < kMaxHaplotypes && multisets_fit(haplotypes + 1, ploidy, kMaxGenotypes)) ++haplotypes;
  return haplotypes;
}

}  // namespace

Genotyper::Genotyper(const ErrorModel& model, const GenotyperSettings& settings)
    : model_(&model),
      settings_(settings),
      usual_ploidies_(settings.samples, settings.ploidy),
      artefact_search_(model, settings.parts) {
  now_.model = &model.learnt();
}

BudgetCuts Genotyper::call(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer,
                           WindowRequest request) {
  if (window.haplotypes.empty()) return {};
  if (request.ploidies.empty()) request.ploidies = usual_ploidies_;
  const auto write = [&](const ScoredWindow& part) {
    if (observer) observer(part, now_);
    write_records(part, now_, settings_, request, records);
  };
  const int ploidy = std::ranges::max(request.ploidies);
  if (multisets_fit(size_of(window.haplotypes), ploidy, kMaxGenotypes)) {
    if (!weigh(window, request)) return {};
    if (!has_too_many_alleles()) {
      write(window);
      return {};
    }
  }
  BudgetCuts cuts{.site_by_site = true};
  std::vector<Site> sites;
  find_sites(window, settings_.spanning_deletions, sites);
  const int max_alleles = std::min(haplotype_budget(ploidy), settings_.max_alternate_alleles + 1);
  for (const Site& site : sites) {
    const ScoredWindow part = site_window_.cut(window, site, max_alleles);
    if (weigh(part, request)) write(part);
    cuts.alleles = cuts.alleles || site_window_.lost_alleles();
  }
  return cuts;
}

bool Genotyper::weigh(const ScoredWindow& window, const WindowRequest& request) {
  const int samples = settings_.samples;
  find_sites(window, settings_.spanning_deletions, now_.sites);
  if (now_.sites.empty() && request.forced.empty()) return false;
  now_.fragments.load(window, samples, settings_.parts.has(Part::kMappingQuality));
  group_samples(window, request.ploidies);
  for (int sample = 0; sample < samples; ++sample)
    now_.groups[now_.group_of[sample]].plain.sets.score(now_.fragments, sample, settings_.contamination);
  for (PloidyGroup& group : now_.groups) group.final.sets = group.plain.sets;
  now_.artefacts.clear();
  for (int sample = 0; sample < samples; ++sample) {
    HaplotypeGenotypes& sets = now_.groups[now_.group_of[sample]].final.sets;
    const CopyNumberEvidence copies = request.copies.empty() ? CopyNumberEvidence() : request.copies[sample];
    const double fit = artefact_search_.weigh(window, now_.fragments, sample, sets, now_.artefacts, copies);
    copy_search_.weigh(window, now_.fragments, sample, copies, fit, sets, now_.artefacts);
  }
  for (int site = 0; site < size_of(now_.sites); ++site) now_.sum(site);
  now_.chosen.clear();
  for (int sample = 0; sample < samples; ++sample) now_.chosen.push_back(choose_set(sample));
  find_rejected_alleles(window, now_);
  return true;
}

void Genotyper::group_samples(const ScoredWindow& window, std::span<const int> ploidies) {
  kinds_.clear();
  now_.group_of.clear();
  for (int sample = 0; sample < size_of(ploidies); ++sample) {
    const std::pair kind(ploidies[sample], model_->divergence(sample));
    now_.group_of.push_back(static_cast<int>(std::ranges::find(kinds_, kind) - kinds_.begin()));
    if (now_.group_of.back() == size_of(kinds_)) kinds_.push_back(kind);
  }
  now_.groups.resize(kinds_.size());
  for (std::size_t group = 0; group < kinds_.size(); ++group)
    now_.groups[group].plain.sets.start(window, *model_, settings_.samples, kinds_[group].first, kinds_[group].second);
}

// The likeliest set would pay for every phase that the reads leave open. So sets are compared by their genotypes at
// the sites, and only equals by their own posterior. All records still come from one set.
int Genotyper::choose_set(int sample) const {
  const Posteriors& final = now_.final(sample);
  const auto merit = [&](int set) {
    double sum = 0;
    for (int site = 0; site < size_of(now_.sites); ++site) {
      sum += final.sites[site].log10_posterior(sample, final.sites[site].genotype_of(set));
    }
    return std::pair(sum, final.sets.log10_posterior(sample, set));
  };
  int best = 0;
  auto best_merit = merit(0);
  for (int set = 1; set < final.sets.count(); ++set) {
    if (const auto own = merit(set); own > best_merit) {
      best = set;
      best_merit = own;
    }
  }
  return best;
}

bool Genotyper::has_too_many_alleles() const {
  return std::ranges::any_of(now_.sites, [&](const Site& site) {
    return site.allele_count - 1 > settings_.max_alternate_alleles &&
           size_of(called_alleles(now_, site)) - 1 > settings_.max_alternate_alleles;
  });
}

}  // namespace plait
