#include "callers/genotyper.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "callers/annotations.hpp"
#include "callers/multisets.hpp"

namespace plait {
namespace {

constexpr int kMaxGenotypeQuality = 99;

int phred_of(double log10_probability) { return static_cast<int>(std::lround(-10 * log10_probability)); }

/// Posteriors are over the alleles that were found. Reads seldom cross a long repeat, so the true length may not be
/// among them: the chance of that, if the site lies in one.
double chance_of_unseen_allele(Bases ref, int pos, int decided_fragments) {
  constexpr int kLongRepeat = 32;
  constexpr double kChanceWithOneFragment = 0.05;
  const Range around = Range{pos, pos + 1}.padded(kLongRepeat + 1).within({0, size_of(ref)});
  bool in_long_repeat = false;
  each_repeat(ref.subspan(around.begin, around.length()), [&](Range repeat, int /*period*/) {
    in_long_repeat =
        in_long_repeat || (repeat.length() >= kLongRepeat && repeat.padded(1).contains(pos - around.begin));
  });
  return in_long_repeat ? kChanceWithOneFragment / decided_fragments : 0;
}

std::vector<int> phred_likelihoods(const SitePosteriors& posteriors, int sample, std::span<const int> alleles,
                                   int ploidy) {
  std::vector<double> likelihoods;
  std::vector<int> listed(ploidy);
  std::vector<int> genotype(ploidy);
  for (bool more = true; more; more = next_multiset(listed, size_of(alleles))) {
    std::ranges::transform(listed, genotype.begin(), [&](int index) { return alleles[index]; });
    likelihoods.push_back(posteriors.log10_likelihood(sample, multiset_index(genotype)));
  }
  const double best = std::ranges::max(likelihoods);
  std::vector<int> phreds(likelihoods.size());
  std::ranges::transform(likelihoods, phreds.begin(), [&](double likelihood) { return phred_of(likelihood - best); });
  return phreds;
}

}  // namespace

Genotyper::Genotyper(const ErrorModel& model, const GenotyperSettings& settings)
    : model_(&model), settings_(settings), artefact_search_(model.learnt(), settings.parts) {
  while (max_haplotypes_ < kMaxHaplotypes && multiset_count(max_haplotypes_ + 1, settings.ploidy) <= kMaxSets)
    ++max_haplotypes_;
}

BudgetCuts Genotyper::call(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer) {
  if (size_of(window.haplotypes) <= max_haplotypes_) {
    call_sets(window, records, observer);
    return {};
  }
  BudgetCuts cuts{.site_by_site = true};
  std::vector<Site> sites;
  find_sites(window, sites);
  for (const Site& site : sites) {
    call_sets(site_window_.cut(window, site, max_haplotypes_), records, observer);
    cuts.alleles = cuts.alleles || site_window_.lost_alleles();
  }
  return cuts;
}

void Genotyper::call_sets(const ScoredWindow& window, std::vector<Variant>& records, const Observer& observer) {
  const int samples = settings_.samples;
  find_sites(window, now_.sites);
  if (now_.sites.empty()) return;
  now_.fragments.load(window, samples, settings_.parts.has(Part::kMappingQuality));
  now_.plain.sets.score(window, now_.fragments, *model_, samples, settings_.ploidy);
  HaplotypeSets& sets = now_.final.sets = now_.plain.sets;
  now_.artefacts.clear();
  for (int sample = 0; sample < samples; ++sample)
    artefact_search_.weigh(window, now_.fragments, sample, sets, now_.artefacts);
  for (Posteriors* posteriors : {&now_.plain, &now_.final}) {
    if (posteriors->sites.size() < now_.sites.size()) posteriors->sites.resize(now_.sites.size());
    for (int site = 0; site < size_of(now_.sites); ++site)
      posteriors->sites[site].sum(now_.sites[site], posteriors->sets, samples);
  }

  now_.chosen.clear();
  for (int sample = 0; sample < samples; ++sample) now_.chosen.push_back(choose_set(sample));
  called_.clear();
  for (int site = 0; site < size_of(now_.sites); ++site) call_site(window, site, records);
  for (int sample = 0; sample < samples; ++sample) {
    phase_sample(called_, sets, sample, now_.chosen[sample], std::span(records).last(called_.size()));
  }
  if (observer) observer(window, now_);
}

// The likeliest set would pay for every phase that the reads leave open. So sets are compared by their genotypes at
// the sites, and only equals by their own posterior. All records still come from one set.
int Genotyper::choose_set(int sample) const {
  const auto merit = [&](int set) {
    double sum = 0;
    for (int site = 0; site < size_of(now_.sites); ++site) {
      sum += now_.final.sites[site].log10_posterior(sample, now_.final.sites[site].genotype_of(set));
    }
    return std::pair(sum, now_.final.sets.log10_posterior(sample, set));
  };
  int best = 0;
  auto best_merit = merit(0);
  for (int set = 1; set < now_.final.sets.count(); ++set) {
    if (const auto own = merit(set); own > best_merit) {
      best = set;
      best_merit = own;
    }
  }
  return best;
}

void Genotyper::call_site(const ScoredWindow& window, int index, std::vector<Variant>& records) {
  const Site& site = now_.sites[index];
  u64 present = 1;
  for (const int set : now_.chosen) {
    for (const int member : now_.final.sets.members(set)) present |= bit(site.allele_of[member]);
  }
  if (present == 1) return;
  CalledSite called;
  called.site = &site;
  for (int allele = 0; allele < site.allele_count; ++allele) {
    if (has_bit(present, allele)) called.alleles.push_back(allele);
  }
  find_support(window, now_.fragments, settings_.samples, site, called.alleles, called.support);

  Variant record;
  double plain_quality = 0;
  bool varies = false;
  for (int sample = 0; sample < settings_.samples; ++sample) {
    const SampleCall& call = record.samples.emplace_back(call_sample(window.ref, called, index, sample));
    for (const int allele : call.genotype) varies = varies || site.is_alternate(called.alleles[allele]);
    if (call.genotype.empty()) continue;
    record.quality -= 10 * std::min(0.0, now_.final.sites[index].log10_no_variant(sample));
    plain_quality -= 10 * std::min(0.0, now_.plain.sites[index].log10_no_variant(sample));
  }
  if (!varies) return;
  record.contig = window.contig;
  record.pos = window.origin + site.pos;
  record.alleles = spell_alleles(window, site, called.alleles);
  record.low_quality = record.quality < settings_.min_quality;
  record.info = annotate(record, plain_quality, called.support);
  records.push_back(std::move(record));
  called_.push_back(std::move(called));
}

SampleCall Genotyper::call_sample(Bases ref, const CalledSite& called, int site, int sample) const {
  const SitePosteriors& posteriors = now_.final.sites[site];
  SampleCall call;
  call.ploidy = settings_.ploidy;
  call.allele_depths.resize(called.alleles.size());
  for (const Support& fragment : called.support) {
    if (fragment.read.sample != sample) continue;
    ++call.depth;
    if (fragment.allele != Support::kUndecided) ++call.allele_depths[fragment.allele];
  }
  if (std::ranges::max(call.allele_depths) == 0) return call;

  for (const int member : now_.final.sets.members(now_.chosen[sample])) {
    const auto listed = std::ranges::find(called.alleles, called.site->allele_of[member]);
    call.genotype.push_back(static_cast<int>(listed - called.alleles.begin()));
  }
  std::ranges::sort(call.genotype);
  const double other = std::pow(10.0, posteriors.log10_other_than(sample, posteriors.genotype_of(now_.chosen[sample])));
  const double unseen =
      chance_of_unseen_allele(ref, called.site->pos, std::reduce(call.allele_depths.begin(), call.allele_depths.end()));
  call.quality = std::clamp(phred_of(std::log10(std::max(1e-30, other + unseen))), 0, kMaxGenotypeQuality);
  call.likelihoods = phred_likelihoods(now_.plain.sites[site], sample, called.alleles, settings_.ploidy);
  return call;
}

}  // namespace plait
