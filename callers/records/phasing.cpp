#include "callers/records/phasing.hpp"

#include <algorithm>

namespace plait::records {
namespace {

constexpr double kMinLog10PhaseOdds = 2;

/// The other phase may be missing from the haplotypes, so its low posterior means nothing without a shared fragment.
bool share_a_fragment(const SiteRecord& a, const SiteRecord& b) {
  return std::ranges::any_of(a.support, [&](const genotype::AlleleSupport& here) {
    if (here.allele == genotype::AlleleSupport::kUndecided) return false;
    const auto there = std::ranges::lower_bound(b.support, here.fragment, {}, &genotype::AlleleSupport::fragment);
    return there != b.support.end() && there->fragment == here.fragment &&
           there->allele != genotype::AlleleSupport::kUndecided;
  });
}

double log10_phase_odds(const genotype::Site& a, const genotype::Site& b, const genotype::WindowGenotypes& sample) {
  const genotype::HaplotypeGenotypes& genotypes = sample.genotypes;
  const int chosen = sample.chosen;
  // +1 if a haplotype genotype has the called alleles at the site in the same order, -1 if swapped, and otherwise 0.
  const auto orientation = [&](const genotype::Site& site, int genotype) {
    const auto allele = [&](int of_genotype, int copy) { return site.allele_of[genotypes.members(of_genotype)[copy]]; };
    if (allele(genotype, 0) == allele(chosen, 0) && allele(genotype, 1) == allele(chosen, 1)) return 1;
    return allele(genotype, 0) == allele(chosen, 1) && allele(genotype, 1) == allele(chosen, 0) ? -1 : 0;
  };
  Log10Sum same;
  Log10Sum switched;
  for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
    const int agreement = orientation(a, genotype) * orientation(b, genotype);
    if (agreement != 0) (agreement > 0 ? same : switched).add(sample.final.haplotypes.log10_posterior(genotype));
  }
  return same.value() - switched.value();
}

/// Writes the genotypes of one phase set, oriented so that the first has its alleles in ascending order.
void write_phase_set(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord* const> linked) {
  if (linked.size() < 2) return;
  const std::span<const int> haplotypes = genotyped.members();
  const auto descends = [&](const SiteRecord* draft) {
    const genotype::Site& site = genotyped.sites[draft->site];
    return site.allele_of[haplotypes[0]] > site.allele_of[haplotypes[1]];
  };
  const Variant& first = linked[0]->record;
  const std::string id = std::to_string(first.pos + 1) + "_" + first.alleles[0] + "_" + first.alleles[1];
  for (SiteRecord* draft : linked) {
    SampleCall& call = draft->call();
    if (descends(draft) != descends(linked[0])) std::swap(call.genotype[0], call.genotype[1]);
    call.phase_set = first.pos;
    call.phase_id = id;
  }
}

}  // namespace

void phase_records(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord> records) {
  std::vector<SiteRecord*> linked;
  for (SiteRecord& draft : records) {
    const std::vector<int>& genotype = draft.call().genotype;
    if (!draft.varies || genotype.size() != 2 || genotype[0] == genotype[1]) continue;
    if (!linked.empty() && (!share_a_fragment(*linked.back(), draft) ||
                            log10_phase_odds(genotyped.sites[linked.back()->site], genotyped.sites[draft.site],
                                             genotyped) < kMinLog10PhaseOdds)) {
      write_phase_set(genotyped, linked);
      linked.clear();
    }
    linked.push_back(&draft);
  }
  write_phase_set(genotyped, linked);
}

}  // namespace plait::records
