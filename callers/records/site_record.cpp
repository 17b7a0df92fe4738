#include "callers/records/site_record.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "callers/records/annotations.hpp"
#include "callers/records/record_likelihoods.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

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

/// Where a similar place trades reads with this one, a chromosome may lose all its reads or gain another's, and nothing
/// in the window shows it. The chance of that, by the mean mapping quality on BWA's scale.
double chance_of_mismapping(double mapq) {
  constexpr double kDoubtful = 30;
  constexpr double kNearlyUnique = 58;
  constexpr double kPhredIfDoubtful = 10;
  constexpr double kPhredPerMapq = 0.75;
  if (mapq >= kNearlyUnique) return 0;
  return probability_of(kPhredIfDoubtful + (kPhredPerMapq * std::max(0.0, mapq - kDoubtful)));
}

SampleCall call_sample(Bases ref, const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, int sample) {
  const genotype::Site& site = genotyped.sites[draft.site];
  const genotype::SitePosteriors& posteriors = genotyped.samples[sample].final.sites[draft.site];
  SampleCall call;
  call.ploidy = size_of(genotyped.members(sample));
  call.allele_depths.resize(draft.alleles.size());
  const int best_mapq = genotyped.model->samples[sample].profile.best_mapq;
  double mapqs = 0;
  for (const genotype::AlleleSupport& fragment : draft.support) {
    if (fragment.read.sample != sample) continue;
    ++call.depth;
    mapqs += std::min<int>(fragment.read.mapq, best_mapq);
    if (fragment.allele != genotype::AlleleSupport::kUndecided) ++call.allele_depths[fragment.allele];
  }
  if (call.ploidy == 0 || std::ranges::max(call.allele_depths) == 0) return call;

  for (const int member : genotyped.members(sample)) {
    const auto listed = std::ranges::find(draft.alleles, site.allele_of[member]);
    call.genotype.push_back(listed == draft.alleles.end() ? 0 : static_cast<int>(listed - draft.alleles.begin()));
  }
  std::ranges::sort(call.genotype);
  const double other =
      std::pow(10.0, posteriors.log10_other_than(posteriors.genotype_of(genotyped.samples[sample].chosen)));
  const double unseen =
      chance_of_unseen_allele(ref, site.pos, std::reduce(call.allele_depths.begin(), call.allele_depths.end()));
  const double traded = chance_of_mismapping(mapqs / call.depth * kUniqueMappingQuality / best_mapq);
  call.quality = std::clamp(phred_of(std::max(1e-30, other + unseen + traded)), 0, kMaxGenotypeQuality);
  set_likelihoods(genotyped, draft, sample, call);
  return call;
}

/// Where nothing is called, the reference is no surer than its likelihood makes it, as in a block: the prior is that
/// of any place, and this one was singled out.
void drop_prior_from_quality(SampleCall& call) {
  if (call.likelihoods.size() < 2) return;
  const int own = multiset_index(call.genotype);
  for (int index = 0; index < size_of(call.likelihoods); ++index) {
    if (index != own) call.quality = std::clamp(call.likelihoods[index] - call.likelihoods[own], 0, call.quality);
  }
}

/// The same for the site's alleles that the record does not list, of which the PLs say nothing.
void doubt_for_unlisted_alleles(const genotype::WindowGenotypes& genotyped, int site, int sample, SampleCall& call) {
  const genotype::SitePosteriors& posteriors = genotyped.samples[sample].plain.sites[site];
  const int own = genotyped.samples[sample].final.sites[site].genotype_of(genotyped.samples[sample].chosen);
  for (int other = 0; other < multiset_count(genotyped.sites[site].allele_count, call.ploidy); ++other) {
    const double odds = posteriors.log10_likelihood(other) - posteriors.log10_likelihood(own);
    if (other != own && odds > -call.quality / 10.0) call.quality = std::max(0, phred_of_log10(odds));
  }
}

/// A record of rejected alleles does not list the called ones. Their fragments count for none of its alleles.
void find_own_support(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, int samples,
                      SiteRecord& draft) {
  const genotype::Site& site = genotyped.sites[draft.site];
  if (genotyped.rejected.empty()) {
    genotype::find_support(window, genotyped.fragments, samples, site, draft.alleles, draft.support);
    return;
  }
  std::vector<int> alleles = draft.alleles;
  std::ranges::copy_if(genotyped.called_alleles(site), std::back_inserter(alleles),
                       [&](int allele) { return std::ranges::count(draft.alleles, allele) == 0; });
  genotype::find_support(window, genotyped.fragments, samples, site, alleles, draft.support);
  for (genotype::AlleleSupport& fragment : draft.support) {
    if (fragment.allele >= size_of(draft.alleles)) fragment.allele = genotype::AlleleSupport::kUndecided;
  }
}

/// Where nothing is called, a sample's rejected allele takes the place of one copy in its genotype, as it does in a
/// record that GATK filters. QUAL and GQ still say how little the model believes it.
void show_rejected_alleles(const genotype::WindowGenotypes& genotyped, SiteRecord& draft) {
  Variant& record = draft.record;
  int shown = -1;
  for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
    const auto listed = std::ranges::find(draft.alleles, rejected.allele);
    SampleCall& call = record.samples[rejected.sample];
    if (rejected.site != draft.site || rejected.sample == shown || listed == draft.alleles.end() ||
        call.genotype.empty())
      continue;
    if (std::exchange(shown, rejected.sample) < 0) {
      record.filters.add(rejected.cause);
      record.quality = 0;
    }
    const double log10_without =
        std::min(0.0, genotyped.samples[rejected.sample].final.sites[draft.site].log10_without(rejected.allele));
    record.quality -= 10 * log10_without;
    call.genotype.front() = static_cast<int>(listed - draft.alleles.begin());
    std::ranges::sort(call.genotype);
    call.quality = std::min(phred_of_log10(log10_without), kMaxGenotypeQuality);
  }
}

}  // namespace

std::vector<int> rejected_alleles(const genotype::WindowGenotypes& genotyped, int site) {
  std::vector<int> alleles;
  if (genotyped.rejected.empty()) return alleles;
  const std::vector<int> called = genotyped.called_alleles(genotyped.sites[site]);
  for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
    if (rejected.site == site && std::ranges::count(called, rejected.allele) == 0 &&
        std::ranges::count(alleles, rejected.allele) == 0)
      alleles.push_back(rejected.allele);
  }
  return alleles;
}

Variant with_non_ref(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft) {
  Variant record = draft.record;
  record.alleles.emplace_back(kNonRefAllele);
  for (int sample = 0; sample < size_of(record.samples); ++sample) {
    SampleCall& call = record.samples[sample];
    call.allele_depths.push_back(0);
    if (!call.genotype.empty()) add_non_ref_likelihoods(genotyped, draft, sample, call);
  }
  record.info.mleac.push_back(0);
  return record;
}

SiteRecord make_record(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped,
                       const genotype::GenotyperSettings& settings, int site, std::vector<int> alleles,
                       bool has_non_ref, std::span<const int> extra_alleles) {
  SiteRecord draft;
  draft.site = site;
  draft.alleles = std::move(alleles);
  find_own_support(window, genotyped, settings.samples, draft);
  if (!extra_alleles.empty()) {
    draft.alleles.insert(draft.alleles.end(), extra_alleles.begin(), extra_alleles.end());
    draft.extra_alleles = size_of(extra_alleles);
    genotype::support_extra_alleles(genotyped.fragments, genotyped.sites[site], draft.alleles, draft.own_alleles(),
                                    draft.support);
  }
  Variant& record = draft.record;
  record.contig = window.contig;
  record.pos = window.origin + genotyped.sites[site].pos;
  record.alleles = genotype::allele_strings(window, genotyped.sites[site], draft.alleles);
  if (has_non_ref) record.alleles.emplace_back(kNonRefAllele);

  double plain_quality = 0;
  for (int sample = 0; sample < settings.samples; ++sample) {
    SampleCall& call = record.samples.emplace_back(call_sample(window.ref, genotyped, draft, sample));
    if (has_non_ref) call.allele_depths.push_back(0);
    if (call.genotype.empty()) continue;
    if (has_non_ref) add_non_ref_likelihoods(genotyped, draft, sample, call);
    draft.varies = draft.varies || record.has_alt(call);
    record.quality -= 10 * std::min(0.0, genotyped.samples[sample].final.sites[site].log10_no_variant());
    plain_quality -= 10 * std::min(0.0, genotyped.samples[sample].plain.sites[site].log10_no_variant());
  }
  if (draft.varies) {
    // Another sample's call gives the record. This one's reads show the allele too, so it is not sure to lack it.
    for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
      SampleCall& call = record.samples[rejected.sample];
      if (rejected.site == site && !record.has_alt(call)) call.quality = 0;
    }
  } else {
    std::ranges::for_each(record.samples, drop_prior_from_quality);
    for (int sample = 0; has_non_ref && sample < settings.samples; ++sample)
      doubt_for_unlisted_alleles(genotyped, site, sample, record.samples[sample]);
    show_rejected_alleles(genotyped, draft);
  }

  annotate(record, plain_quality, draft.support, settings.allele_annotations);
  return draft;
}

}  // namespace plait::records
