#pragma once
// A record's PLs. docs/model.md, "Alleles that are not called", has the rules for extra alleles and <NON_REF>.

#include <limits>

#include "callers/genotype/window_genotypes.hpp"
#include "callers/records/read_tallies.hpp"

namespace plait::records {

/// A record, with what it was made from.
struct SiteRecord {
  int site = 0;
  FlatRecord record;
  RecordSupport support{};
};

/// A mask of the alleles that the reads support well, but that are not called.
PLAIT_HD inline u64 rejected_alleles(const genotype::WindowGenotypes& genotyped, int site) {
  u64 alleles = 0;
  for (const genotype::RejectedAllele& rejected : genotyped.rejected)
    alleles |= rejected.site == site ? bit(rejected.allele) : 0;
  return alleles;
}

/// A joint genotyper has neither the priors nor the artefacts that ruled out an extra allele. It would drop a called
/// ALT that an extra allele could replace, and would take any genotype with PL 0. These floors prevent both.
PLAIT_HD inline void raise_extra_allele_pls(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft,
                                            int vcf_alleles) {
  const std::span<int> likelihoods = draft.record.likelihoods();
  const auto first_extra = static_cast<int>(multiset_count(vcf_alleles, draft.record->ploidy));
  const u64 rejected = rejected_alleles(genotyped, draft.site);
  for (int& likelihood : likelihoods.subspan(first_extra)) likelihood = max_of(likelihood, 1);
  for (int allele = 1; allele < draft.record->allele_count; ++allele) {
    const auto has_it = [&](int genotype) { return has_bit(genotyped.genotypes.member_mask(genotype), allele); };
    const bool is_extra = allele >= vcf_alleles;
    if (is_extra && !has_bit(rejected, draft.record.alleles()[allele].allele)) continue;
    int floor = is_extra ? draft.record->genotype_quality : std::numeric_limits<int>::max();
    for (int genotype = 0; genotype < first_extra && !is_extra; ++genotype)
      floor = has_it(genotype) ? floor : min_of(floor, likelihoods[genotype]);
    for (int genotype = first_extra; genotype < size_of(likelihoods); ++genotype)
      likelihoods[genotype] = max_of(likelihoods[genotype], has_it(genotype) == is_extra ? floor : 0);
  }
}

/// Sets the PLs of the listed alleles, once the call has its GQ. Those after the first `vcf_alleles` are extra, and do
/// not change the other PLs.
template <LaneGroup Lanes>
PLAIT_HD void set_likelihoods(Lanes lanes, Workspace memory, const genotype::WindowGenotypes& genotyped,
                              const SiteRecord& draft, int vcf_alleles) {
  const FlatRecord record = draft.record;
  const auto count = static_cast<int>(multiset_count(record->allele_count, record->ploidy));
  const std::span<const Wide> likelihoods = memory.fill(lanes, count, [&](int index) {
    const std::span<const int> listed = genotyped.genotypes.members(index);
    return genotyped.plain_at(draft.site).likelihood(unsorted_index(size_of(listed), [&](int i) {
      return record.alleles()[listed[i]].allele;
    }));
  });
  const Wide best = likelihoods[first_highest(likelihoods.first(multiset_count(vcf_alleles, record->ploidy)))];
  lanes.once([&] { record->likelihood_count = count; });
  lanes.each(count,
             [&](int index) { record.likelihoods()[index] = phred_of_log10((likelihoods[index] / best).log10()); });
  if (vcf_alleles < record->allele_count) lanes.once([&] { raise_extra_allele_pls(genotyped, draft, vcf_alleles); });
}

/// Replaces the genotype's last allele with each listed allele. Sets `worst` to the result with the highest PL, and
/// returns its index.
PLAIT_HD inline int least_likely_neighbour(std::span<const int> genotype, std::span<const int> likelihoods,
                                           std::span<int> worst) {
  const int last = size_of(genotype) - 1;
  int found = -1;
  int replacement = 0;
  for (int allele = 0; allele < genotype[last]; ++allele) {
    const int index = unsorted_index(last + 1, [&](int i) { return i == last ? allele : genotype[i]; });
    if (found >= 0 && likelihoods[index] <= likelihoods[found]) continue;
    found = index;
    replacement = allele;
  }
  for (int i = 0; i <= last; ++i) worst[i] = i == last ? replacement : genotype[i];
  return found;
}

/// A column for each listed allele, and then one for <NON_REF>, which gets each fragment's lowest likelihood. A
/// fragment that is not the record's has ones.
template <LaneGroup Lanes>
PLAIT_HD fragments::Columns allele_likelihoods(Lanes lanes, Workspace& memory,
                                               const genotype::WindowGenotypes& genotyped, const SiteRecord& draft) {
  const std::span<const ListedAllele> alleles = draft.record.alleles();
  const genotype::Site& site = genotyped.sites[draft.site];
  const fragments::Columns columns(memory, size_of(alleles) + 1, genotyped.fragments.count());
  lanes.each(columns.rows(), [&](int row) {
    const bool is_own = row < genotyped.fragments.count() && draft.support.by_fragment[row] != genotype::kElsewhere;
    double lowest = std::numeric_limits<double>::max();
    for (int index = 0; index < size_of(alleles); ++index) {
      columns[index][row] = is_own ? genotyped.fragments.best_on(row, site.carriers[alleles[index].allele]) : 1;
      lowest = min_of(lowest, columns[index][row]);
    }
    columns[size_of(alleles)][row] = lowest;
  });
  return columns;
}

/// Appends the PLs of the genotypes with <NON_REF> to those of the listed alleles. Those come from whole haplotypes,
/// and <NON_REF> is on none. Fragments can only say how much worse it fits than a listed allele. Each PL is that
/// difference plus a neighbouring genotype's PL, which comes earlier in VCF.
template <LaneGroup Lanes>
PLAIT_HD void add_non_ref_likelihoods(Lanes lanes, Workspace memory, const genotype::WindowGenotypes& genotyped,
                                      const SiteRecord& draft) {
  const FlatRecord record = draft.record;
  const int non_ref = record->allele_count;
  const int ploidy = record->ploidy;
  const fragments::Columns columns = allele_likelihoods(lanes, memory, genotyped, draft);
  const std::span<int> genotype = memory.fill(lanes, ploidy, [&](int i) { return i + 1 == ploidy ? non_ref : 0; });
  const std::span<int> neighbour = memory.take<int>(ploidy);
  const std::span<Wide> of_both = memory.take<Wide>(2);
  for (i64 left = multiset_count(non_ref + 1, ploidy - 1); left > 0; --left) {
    const int known = lanes.once([&] { return least_likely_neighbour(genotype, record.likelihoods(), neighbour); });
    fragments::multiply(lanes, memory, of_both, [&](int index) {
      return fragments::genotype_factors(columns, index == 0 ? genotype : neighbour, nullptr);
    });
    lanes.once([&] {
      ++record->likelihood_count;
      record.likelihoods().back() = record.likelihoods()[known] + phred_of_log10((of_both[0] / of_both[1]).log10());
      next_multiset(genotype, non_ref + 1);
    });
  }
}

}  // namespace plait::records
