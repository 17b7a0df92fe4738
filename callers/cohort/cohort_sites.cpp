#include "callers/cohort/cohort_sites.hpp"

#include <map>
#include <numeric>

#include "callers/records/annotations.hpp"
#include "plait/detail/base/multisets.hpp"
#include "plait/error.hpp"

namespace plait::cohort {
namespace {

/// An uncalled allele is genotyped if the samples' Phred evidence for it adds up to within this of its prior.
constexpr int kPlausibleMargin = 10;
constexpr int kMinCarrierEvidence = 10;
/// The prior of each further change in a complex allele, such as an MNP, and of the most complex one.
constexpr double kFurtherChange = 0.02;
constexpr double kLeastPrior = 1e-10;

/// The share of the reads that a recurring error has, and log10 of the odds from which an allele is taken for one.
constexpr double kErrorFraction = 0.2;
constexpr double kLog10Unbalanced = 3;

/// An allele, and what the samples' records say of it.
struct AlleleTally {
  SiteAllele allele;
  int evidence = 0;
  int shown = 0;   ///< the samples that have it in GT
  int called = 0;  ///< those of them that did not reject it
  int copies = 0;
  double log10_imbalance = 0;  ///< the odds of kErrorFraction against a half, in the reads of likely heterozygotes
};

struct SiteTally {
  std::vector<AlleleTally> alleles;  ///< in the order in which the samples list them
  std::string_view ref;
  int ref_sample = 0;
  int ploidy = 2;
  const records::ForcedSite* forced = nullptr;

  AlleleTally& of(std::string_view whole_ref, std::string_view whole_alt) {
    const auto [own_ref, alt] = minimal_allele(whole_ref, whole_alt);
    for (AlleleTally& tally : alleles) {
      if (tally.allele.ref == own_ref && tally.allele.alt == alt) return tally;
    }
    alleles.push_back({{std::string(own_ref), std::string(alt)}});
    return alleles.back();
  }
};

double prior_of(const model::ErrorModel& model, const SiteAllele& allele, int pos, RefView ref) {
  const std::vector<u8> own_ref = encode_bases(allele.ref);
  const std::vector<u8> alt = encode_bases(allele.alt);
  const auto known = [&](int index) { return alt[index] == kN ? u8{0} : alt[index]; };
  const int gained = size_of(alt) - size_of(own_ref);
  const int common = std::min(size_of(alt), size_of(own_ref));
  int changes = gained == 0 ? 0 : 1;
  for (int index = 0; index < common; ++index) changes += alt[index] == own_ref[index] ? 0 : 1;

  // Without the reference, REF is all that is known of a repeat.
  if (!ref.range().contains(pos + size_of(own_ref) - 1) || pos < ref.origin) ref = {own_ref, pos};
  const int start = pos - ref.origin;
  const int length = std::min(std::abs(gained), kMaxIndelLength);
  Event event = Event::snp(start, known(0));
  if (gained < 0) event = Event::deletion(start + common, length);
  if (gained > 0) event = Event::insertion(start + common, length, [&](int index) { return known(common + index); });
  const double first = std::pow(10.0, model.variant_rates().log10_prior(event, ref.bases));
  return std::max(std::min(first, kLeastPrior), first * std::pow(kFurtherChange, std::max(0, changes - 1)));
}

void add_record(const Cohort& cohort, int sample, const Variant& record, SiteTally& site) {
  const std::string_view ref = record.alleles[0];
  if (!ref.starts_with(site.ref) && !site.ref.starts_with(ref)) {
    throw Error(Fault::kInput, cohort.sources[sample],
                "its REF at position " + std::to_string(record.pos + 1) + " is " + record.alleles[0] +
                    ", but that of " + cohort.sources[site.ref_sample] + " is " + std::string(site.ref),
                "Join only gVCFs that were called against the same reference");
  }
  if (ref.size() > site.ref.size()) {
    site.ref = ref;
    site.ref_sample = sample;
  }
  const SampleCall& call = record.samples[0];
  if (call.likelihoods.empty()) return;
  site.ploidy = std::max(site.ploidy, call.ploidy);
  const std::vector<int> without = records::best_pls_without(size_of(record.alleles), call);
  const std::vector<int> best = best_by_likelihood(call, size_of(record.alleles));
  const int lowest = std::ranges::min(call.likelihoods);
  for (int allele = 1; allele < size_of(record.alleles); ++allele) {
    if (!record.is_alternate(allele)) continue;
    AlleleTally& tally = site.of(ref, record.alleles[allele]);
    const bool is_shown = std::ranges::count(call.genotype, allele) > 0;
    tally.shown += is_shown ? 1 : 0;
    if (record.is_rejected()) continue;
    const int evidence = std::min(without[allele] - lowest, kMaxGenotypeQuality);
    tally.called += is_shown ? 1 : 0;
    tally.evidence += evidence;
    tally.copies += static_cast<int>(std::ranges::count(best, allele));
    if (call.ploidy == 2 && !call.allele_depths.empty() && std::ranges::count(best, allele) == 1) {
      const int own = call.allele_depths[allele];
      const int others = std::reduce(call.allele_depths.begin(), call.allele_depths.end()) - own;
      tally.log10_imbalance += (own * std::log10(2 * kErrorFraction)) + (others * std::log10(2 * (1 - kErrorFraction)));
    }
    tally.allele.carriers += evidence >= kMinCarrierEvidence ? 1 : 0;
  }
}

/// Keeps the alleles with the most carriers, in their order. Returns how many called ones were cut.
int cut_alleles(std::vector<AlleleTally>& alleles, int most) {
  const auto standing = [](const AlleleTally& tally) {
    return std::tuple(tally.allele.is_forced, tally.called, tally.evidence);
  };
  int cut = 0;
  while (size_of(alleles) > most) {
    const auto weakest = std::ranges::min_element(alleles, {}, standing);
    cut += weakest->called > 0 || weakest->allele.carriers > 0 ? 1 : 0;
    alleles.erase(weakest);
  }
  return cut;
}

CohortSite site_of(const Cohort& cohort, const Cell& cell, int pos, SiteTally& tally) {
  for (AlleleTally& one : tally.alleles) one.allele.prior = prior_of(*cohort.model, one.allele, pos, cell.ref);
  std::erase_if(tally.alleles, [](const AlleleTally& one) {
    return !one.allele.is_forced && one.shown == 0 &&
           one.evidence < std::max(1, phred_of(one.allele.prior) - kPlausibleMargin);
  });
  int most = kMaxAlternates;
  while (most > 1 && !multisets_fit(most + 1, tally.ploidy, kMaxGenotypes)) --most;
  const int forced = tally.forced == nullptr ? 0 : size_of(tally.forced->alleles) - 1;
  CohortSite site{{pos, pos + 1}, {{}}, 0, tally.forced};
  site.cut_alleles = cut_alleles(tally.alleles, std::min(most, std::max(forced, cohort.max_alternate_alleles)));
  const double chromosomes = (static_cast<double>(tally.ploidy) * cohort.size()) + 1;
  double others = 0;
  for (AlleleTally& one : tally.alleles) {
    others += one.allele.frequency = (one.copies + one.allele.prior) / chromosomes;
    one.allele.is_unbalanced = one.log10_imbalance > kLog10Unbalanced;
    site.range.end = std::max(site.range.end, pos + size_of(one.allele.ref));
    site.alleles.push_back(std::move(one.allele));
  }
  site.alleles[0].frequency = std::max(1 - others, 1 / chromosomes);
  return site;
}

}  // namespace

int CohortSite::index_of(const Variant& record, int allele) const {
  const auto [ref, alt] = minimal_allele(record.alleles[0], record.alleles[allele]);
  for (int index = 1; index < size_of(alleles); ++index) {
    if (alleles[index].alt == alt && alleles[index].ref == ref) return index;
  }
  return -1;
}

bool CohortSite::has_only_snps() const {
  return alleles.size() > 1 &&
         std::ranges::all_of(alleles, [](const SiteAllele& allele) { return allele.ref.size() == allele.alt.size(); });
}

std::vector<int> best_by_likelihood(const SampleCall& call, int alleles) {
  std::vector<int> genotype(call.likelihoods.empty() ? 0 : call.ploidy);
  for (auto steps = std::ranges::min_element(call.likelihoods) - call.likelihoods.begin(); steps > 0; --steps)
    next_multiset(genotype, alleles);
  return genotype;
}

std::vector<CohortSite> find_sites(const Cohort& cohort, const Cell& cell, std::span<const SampleGvcf> samples) {
  const Range reach{cell.range.begin - kCellHalo, cell.range.end};
  std::map<int, SiteTally> tallies;
  for (const records::ForcedSite& forced : records::forced_sites_in(cell.forced, cell.contig, reach)) {
    if (forced.beyond_limits) continue;
    SiteTally& tally = tallies[forced.anchors.begin];
    tally.forced = &forced;
    for (const std::string& alt : std::span(forced.alleles).subspan(1))
      tally.of(forced.alleles[0], alt).allele.is_forced = true;
  }
  for (int sample = 0; sample < size_of(samples); ++sample) {
    for (const Variant& record : samples[sample].records) {
      if (reach.contains(record.pos)) add_record(cohort, sample, record, tallies[record.pos]);
    }
  }
  std::vector<CohortSite> sites;
  for (auto& [pos, tally] : tallies) {
    CohortSite site = site_of(cohort, cell, pos, tally);
    if ((site.alleles.size() > 1 || site.forced != nullptr) && site.range.end > cell.range.begin)
      sites.push_back(std::move(site));
  }
  return sites;
}

}  // namespace plait::cohort
