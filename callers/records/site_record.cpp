#include "callers/records/site_record.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "callers/records/annotations.hpp"
#include "callers/records/record_likelihoods.hpp"
#include "plait/detail/base/multisets.hpp"
#include "plait/detail/base/phred.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::records {
namespace {

/// The repeat with this period that has the base at `pos` and the one a period later. It is empty if those differ.
Range repeat_from(Bases ref, int pos, int period) {
  const auto repeats = [&](int at) {
    return at >= 0 && at + period < size_of(ref) && ref[at] == ref[at + period] && ref[at] != kN;
  };
  if (!repeats(pos)) return {};
  Range run{pos, pos + 1};
  while (repeats(run.begin - 1)) --run.begin;
  while (repeats(run.end)) ++run.end;
  return {run.begin, run.end + period};
}

bool touches_long_repeat(Bases ref, int pos) {
  constexpr int kLongRepeatBases = 32;
  // A long repeat that touches the position has half of its least length on one side of it.
  constexpr int kHalf = kLongRepeatBases / 2;
  static_assert(kHalf >= kMaxRepeatPeriod + 8);
  for (const int first : {pos - kHalf, pos + 1}) {
    if (first < 0 || first + kHalf > size_of(ref)) continue;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      if (load_word(&ref[first]) != load_word(&ref[first + period])) continue;
      const Range repeat = repeat_from(ref, first, period);
      if (repeat.length() >= kLongRepeatBases && repeat.padded(1).contains(pos)) return true;
    }
  }
  return false;
}

/// The probability that the true allele is not among the candidates, which the posteriors do not allow for. It is 0
/// except in a long repeat, which reads seldom span.
double missing_allele_probability(Bases ref, int pos, int decided_fragments) {
  constexpr double kChanceWithOneFragment = 0.05;
  return touches_long_repeat(ref, pos) ? kChanceWithOneFragment / decided_fragments : 0;
}

/// The probability that all of a haplotype's reads were mismapped to or from a paralog, which nothing in the window
/// would show. `mapq` is the mean on BWA's scale.
double mismapping_probability(double mapq) {
  constexpr double kDoubtfulMapq = 30;
  constexpr double kNearlyUniqueMapq = 58;
  constexpr double kPhredIfDoubtful = 10;
  constexpr double kPhredPerMapq = 0.75;
  if (mapq >= kNearlyUniqueMapq) return 0;
  return probability_of(kPhredIfDoubtful + (kPhredPerMapq * std::max(0.0, mapq - kDoubtfulMapq)));
}

void call_sample(Bases ref, const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const genotype::Site& site = genotyped.sites[draft.site];
  const genotype::SitePosteriors posteriors = genotyped.final_at(draft.site);
  call.ploidy = size_of(genotyped.members());
  const int best_mapq = genotyped.sample->profile.best_mapq;
  call.depth = size_of(draft.support);
  int mapqs = 0;
  // The first two alleles are counted in registers, since most records have no more.
  int refs = 0;
  int alts = 0;
  call.allele_depths.reserve(draft.alleles.size() + 1);
  call.allele_depths.resize(draft.alleles.size());
  for (const genotype::AlleleSupport& fragment : draft.support) {
    mapqs += std::min<int>(fragment.read.mapq, best_mapq);
    refs += static_cast<int>(fragment.allele == 0);
    alts += static_cast<int>(fragment.allele == 1);
    if (fragment.allele > 1) ++call.allele_depths[fragment.allele];
  }
  call.allele_depths[0] = refs;
  if (alts > 0) call.allele_depths[1] = alts;
  if (call.ploidy == 0 || std::ranges::max(call.allele_depths) == 0) return;

  call.genotype.reserve(call.ploidy);
  for (const int member : genotyped.members()) {
    const auto listed = std::ranges::find(draft.alleles, site.allele_of[member]);
    call.genotype.push_back(listed == draft.alleles.end() ? 0 : static_cast<int>(listed - draft.alleles.begin()));
  }
  std::ranges::sort(call.genotype);
  const double other = posteriors.other_than(genotype::site_genotype(site, genotyped.members())).to_double();
  const double missing =
      missing_allele_probability(ref, site.pos, std::reduce(call.allele_depths.begin(), call.allele_depths.end()));
  const double mismapped =
      mismapping_probability(static_cast<double>(mapqs) / call.depth * kUniqueMappingQuality / best_mapq);
  constexpr double kBeyondMaxQuality = 1e-10;
  const double error = other + missing + mismapped;
  call.quality = error < kBeyondMaxQuality ? kMaxGenotypeQuality : std::clamp(phred_of(error), 0, kMaxGenotypeQuality);
  set_likelihoods(genotyped, draft, call);
}

/// Does as `drop_prior_from_quality` for the site's unlisted alleles, which have no PLs.
void cap_quality_by_unlisted_alleles(const genotype::WindowGenotypes& genotyped, int site, SampleCall& call) {
  const genotype::SitePosteriors posteriors = genotyped.plain_at(site);
  const int called = genotype::site_genotype(genotyped.sites[site], genotyped.members());
  const Wide of_called = posteriors.likelihood(called);
  for (int other = 0; other < posteriors.count(); ++other) {
    const double odds = (posteriors.likelihood(other) / of_called).log10();
    if (other != called && odds > -call.quality / 10.0) call.quality = std::max(0, phred_of_log10(odds));
  }
}

/// A record of rejected alleles does not list the called ones, whose fragments must count for none of its alleles.
void find_record_support(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, SiteRecord& draft) {
  const genotype::Site& site = genotyped.sites[draft.site];
  if (genotyped.rejected.empty()) {
    genotype::find_support(window, genotyped.fragments, site, draft.alleles, draft.support);
    return;
  }
  genotype::Alleles alleles = draft.alleles;
  std::ranges::copy_if(genotyped.called_alleles(site), std::back_inserter(alleles),
                       [&](int allele) { return std::ranges::count(draft.alleles, allele) == 0; });
  genotype::find_support(window, genotyped.fragments, site, alleles, draft.support);
  for (genotype::AlleleSupport& fragment : draft.support) {
    if (fragment.allele >= size_of(draft.alleles)) fragment.allele = genotype::AlleleSupport::kUndecided;
  }
}

/// In a record without a call, the best rejected allele replaces one copy in GT, as in a record that GATK filters. QUAL
/// and GQ still show how improbable the model finds it.
void show_rejected_allele(const genotype::WindowGenotypes& genotyped, SiteRecord& draft) {
  SampleCall& call = draft.call();
  for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
    const auto listed = std::ranges::find(draft.alleles, rejected.allele);
    if (rejected.site != draft.site || listed == draft.alleles.end() || call.genotype.empty()) continue;
    const double log10_without = std::min(0.0, genotyped.final_at(draft.site).without(bit(rejected.allele)).log10());
    draft.record.filters.add(rejected.cause);
    draft.record.quality = 0 - (10 * log10_without);
    call.genotype.front() = static_cast<int>(listed - draft.alleles.begin());
    std::ranges::sort(call.genotype);
    call.quality = std::min(phred_of_log10(log10_without), kMaxGenotypeQuality);
    return;
  }
}

}  // namespace

void drop_prior_from_quality(SampleCall& call) {
  if (call.likelihoods.size() < 2) return;
  const int called = multiset_index(call.genotype);
  for (int index = 0; index < size_of(call.likelihoods); ++index) {
    if (index != called) call.quality = std::clamp(call.likelihoods[index] - call.likelihoods[called], 0, call.quality);
  }
}

genotype::Alleles rejected_alleles(const genotype::WindowGenotypes& genotyped, int site) {
  genotype::Alleles alleles;
  if (genotyped.rejected.empty()) return alleles;
  const genotype::Alleles called = genotyped.called_alleles(genotyped.sites[site]);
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
  SampleCall& call = record.samples[0];
  call.allele_depths.push_back(0);
  if (!call.genotype.empty()) add_non_ref_likelihoods(genotyped, draft, call);
  record.info.mleac.push_back(0);
  return record;
}

SiteRecord make_call(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, int site,
                     std::span<const int> alleles, bool has_non_ref, std::span<const int> extra_alleles) {
  SiteRecord draft;
  draft.site = site;
  draft.alleles.assign(alleles.begin(), alleles.end());
  find_record_support(window, genotyped, draft);
  if (!extra_alleles.empty()) {
    draft.alleles.insert(draft.alleles.end(), extra_alleles.begin(), extra_alleles.end());
    draft.extra_alleles = size_of(extra_alleles);
    genotype::support_extra_alleles(genotyped.fragments, genotyped.sites[site], draft.alleles, draft.vcf_alleles(),
                                    draft.support);
  }
  Variant& record = draft.record;
  record.contig = window.contig;
  record.pos = window.origin + genotyped.sites[site].pos;
  record.alleles = genotype::allele_strings(window, genotyped.sites[site], draft.alleles);
  if (has_non_ref) record.alleles.emplace_back(kNonRefAllele);

  SampleCall& call = record.samples.emplace_back();
  call_sample(window.ref, genotyped, draft, call);
  if (has_non_ref) call.allele_depths.push_back(0);
  if (!call.genotype.empty()) {
    draft.varies = record.has_alt(call);
    record.quality -= 10 * std::min(0.0, genotyped.final_at(site).no_variant().log10());
  }
  if (!draft.varies) {
    drop_prior_from_quality(call);
    if (has_non_ref) cap_quality_by_unlisted_alleles(genotyped, site, call);
    show_rejected_allele(genotyped, draft);
  }
  return draft;
}

SiteRecord make_record(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped,
                       const genotype::GenotyperSettings& settings, int site, std::span<const int> alleles,
                       bool has_non_ref, std::span<const int> extra_alleles) {
  SiteRecord draft = make_call(window, genotyped, site, alleles, has_non_ref, extra_alleles);
  double plain_quality = 0;
  if (!draft.call().genotype.empty()) {
    // None of these PLs is better than that of a listed ALT, so they would not have lowered GQ.
    if (has_non_ref) add_non_ref_likelihoods(genotyped, draft, draft.call());
    plain_quality -= 10 * std::min(0.0, genotyped.plain_at(site).no_variant().log10());
  }
  annotate(draft.record, plain_quality, draft.support, settings.allele_annotations);
  return draft;
}

}  // namespace plait::records
