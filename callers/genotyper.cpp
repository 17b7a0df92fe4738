#include "callers/genotyper.hpp"

#include <algorithm>
#include <cmath>

#include "callers/annotations.hpp"
#include "callers/multisets.hpp"

namespace plait {
namespace {

constexpr int kMaxGenotypeQuality = 99;

int phred_of(double log10_probability) { return static_cast<int>(std::lround(-10 * log10_probability)); }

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

void Genotyper::call(const ScoredWindow& window, std::vector<Variant>& records) {
  find_sites(window, sites_);
  if (sites_.empty()) return;
  fragments_.load(window, settings_.samples);
  sets_.score(window, fragments_, *model_, settings_.samples, settings_.ploidy);
  if (posteriors_.size() < sites_.size()) posteriors_.resize(sites_.size());
  for (int index = 0; index < size_of(sites_); ++index) posteriors_[index].sum(sites_[index], sets_, settings_.samples);

  chosen_.clear();
  for (int sample = 0; sample < settings_.samples; ++sample) chosen_.push_back(choose_set(sample));
  called_.clear();
  for (int index = 0; index < size_of(sites_); ++index) call_site(window, index, records);
  for (int sample = 0; sample < settings_.samples; ++sample) {
    phase_sample(called_, sets_, sample, chosen_[sample], std::span(records).last(called_.size()));
  }
}

// The likeliest set would pay for every phase that the reads leave open. So sets are compared by their genotypes at
// the sites, and only equals by their own posterior. All records still come from one set.
int Genotyper::choose_set(int sample) const {
  const auto merit = [&](int set) {
    double sum = 0;
    for (int site = 0; site < size_of(sites_); ++site) {
      sum += posteriors_[site].log10_posterior(sample, posteriors_[site].genotype_of(set));
    }
    return std::pair(sum, sets_.log10_posterior(sample, set));
  };
  int best = 0;
  auto best_merit = merit(0);
  for (int set = 1; set < sets_.count(); ++set) {
    if (const auto own = merit(set); own > best_merit) {
      best = set;
      best_merit = own;
    }
  }
  return best;
}

void Genotyper::call_site(const ScoredWindow& window, int index, std::vector<Variant>& records) {
  const Site& site = sites_[index];
  u64 present = 1;
  for (const int set : chosen_) {
    for (const int member : sets_.members(set)) present |= bit(site.allele_of[member]);
  }
  if (present == 1) return;
  CalledSite called;
  called.site = &site;
  for (int allele = 0; allele < site.allele_count; ++allele) {
    if (has_bit(present, allele)) called.alleles.push_back(allele);
  }
  find_support(window, fragments_, settings_.samples, site, called.alleles, called.support);

  Variant record;
  bool varies = false;
  for (int sample = 0; sample < settings_.samples; ++sample) {
    const SampleCall& call = record.samples.emplace_back(call_sample(called, posteriors_[index], sample));
    for (const int allele : call.genotype) varies = varies || site.is_alternate(called.alleles[allele]);
    if (!call.genotype.empty()) record.quality -= 10 * std::min(0.0, posteriors_[index].log10_no_variant(sample));
  }
  if (!varies) return;
  record.contig = window.contig;
  record.pos = window.origin + site.pos;
  record.alleles = spell_alleles(window, site, called.alleles);
  record.low_quality = record.quality < settings_.min_quality;
  record.info = annotate(record, called.support);
  records.push_back(std::move(record));
  called_.push_back(std::move(called));
}

SampleCall Genotyper::call_sample(const CalledSite& called, const SitePosteriors& posteriors, int sample) const {
  SampleCall call;
  call.ploidy = settings_.ploidy;
  call.allele_depths.resize(called.alleles.size());
  for (const Support& fragment : called.support) {
    if (fragment.read.sample != sample) continue;
    ++call.depth;
    if (fragment.allele != Support::kUndecided) ++call.allele_depths[fragment.allele];
  }
  if (std::ranges::max(call.allele_depths) == 0) return call;

  for (const int member : sets_.members(chosen_[sample])) {
    const auto listed = std::ranges::find(called.alleles, called.site->allele_of[member]);
    call.genotype.push_back(static_cast<int>(listed - called.alleles.begin()));
  }
  std::ranges::sort(call.genotype);
  const double log10_wrong = posteriors.log10_other_than(sample, posteriors.genotype_of(chosen_[sample]));
  call.quality = std::clamp(phred_of(log10_wrong), 0, kMaxGenotypeQuality);
  call.likelihoods = phred_likelihoods(posteriors, sample, called.alleles, settings_.ploidy);
  return call;
}

}  // namespace plait
