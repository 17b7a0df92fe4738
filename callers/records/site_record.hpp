#pragma once
// Turns one site of a genotyped window into a record.

#include "callers/records/genotype_quality.hpp"
#include "callers/records/record_likelihoods.hpp"

namespace plait::records {

/// kCallsOnly leaves out the annotations and the PLs of <NON_REF>. It is enough to tell which bases are callable.
enum class RecordDetail : u8 { kWhole, kCallsOnly };

struct RecordPlan {
  int site = 0;
  /// They start with REF, and a called allele that they omit counts as REF. If none of their ALTs is called, GT shows a
  /// rejected one.
  genotype::Alleles alleles;
  int extra_alleles = 0;  ///< how many at their end only a gVCF lists. Those change no other AD or PL
  bool has_non_ref = false;
  bool is_for_gvcf = false;
  bool allele_annotations = false;
  RecordDetail detail = RecordDetail::kWhole;

  [[nodiscard]] PLAIT_HD int vcf_alleles() const { return alleles.size() - extra_alleles; }
};

/// Assigns the fragments to the record's alleles, and sets AD.
template <LaneGroup Lanes>
PLAIT_HD RecordSupport find_support(Lanes lanes, Workspace& memory, const genotype::WindowGenotypes& genotyped,
                                    const RecordPlan& plan, FlatRecord record) {
  const genotype::Site& site = genotyped.sites[plan.site];
  const int vcf_alleles = plan.vcf_alleles();
  // A record of rejected alleles does not list the called ones, whose fragments must count for none of its alleles.
  genotype::Alleles rivals = plan.alleles.first(vcf_alleles);
  if (!genotyped.rejected.empty()) rivals.add_all(genotyped.called_alleles(site));
  const genotype::AlleleChooser chooser(genotyped.fragments, site, rivals);
  const genotype::AlleleChooser with_extras(genotyped.fragments, site, plan.alleles);
  const std::span<ListedAllele> listed = record.alleles();
  lanes.each(size_of(listed),
             [&](int index) { listed[index] = {site.alleles[plan.alleles[index]], plan.alleles[index], 0}; });
  const auto allele_of = [&](int fragment) {
    int allele = chooser.choose(fragment);
    if (allele >= vcf_alleles) allele = genotype::kUndecided;
    if (allele == genotype::kUndecided && plan.extra_alleles > 0) {
      if (const int extra = with_extras.favoured(fragment); extra >= vcf_alleles) allele = extra;
    }
    if (allele >= 0) Lanes::add(listed[allele].depth, 1);
    return static_cast<signed char>(allele);
  };
  return {chooser.events(), memory.fill(lanes, genotyped.fragments.count(), allele_of).data()};
}

PLAIT_HD inline void sort_genotype(std::span<int> genotype) {
  for (int sorted = 1; sorted < size_of(genotype); ++sorted) {
    const int allele = genotype[sorted];
    int place = sorted;
    for (; place > 0 && genotype[place - 1] > allele; --place) genotype[place] = genotype[place - 1];
    genotype[place] = allele;
  }
}

/// Sets GT and QUAL.
PLAIT_HD inline void set_genotype(const genotype::WindowGenotypes& genotyped, const RecordPlan& plan,
                                  FlatRecord record) {
  const genotype::Site& site = genotyped.sites[plan.site];
  record->has_genotype = true;
  const std::span<int> genotype = record.genotype();
  for (int copy = 0; copy < size_of(genotype); ++copy) {
    const int allele = site.allele_of[genotyped.members()[copy]];
    genotype[copy] = plan.alleles.has(allele) ? plan.alleles.index_of(allele) : 0;
    record->varies = record->varies || (genotype[copy] > 0 && site.is_alternate(allele));
  }
  sort_genotype(genotype);
  record->quality = 0 - (10 * min_of(0.0, genotyped.final_at(plan.site).no_variant().log10()));
  record->plain_quality = 0 - (10 * min_of(0.0, genotyped.plain_at(plan.site).no_variant().log10()));
}

/// In a record without a call, the best rejected allele replaces one copy in GT, as in a record that GATK filters. QUAL
/// and GQ still show how improbable the model finds it.
PLAIT_HD inline void show_rejected_allele(const genotype::WindowGenotypes& genotyped, const RecordPlan& plan,
                                          FlatRecord record) {
  for (const genotype::RejectedAllele& rejected : genotyped.rejected) {
    if (rejected.site != plan.site || !plan.alleles.has(rejected.allele)) continue;
    const double log10_without = min_of(0.0, genotyped.final_at(plan.site).without(bit(rejected.allele)).log10());
    record->filters.add(rejected.cause);
    record->quality = 0 - (10 * log10_without);
    record.genotype().front() = plan.alleles.index_of(rejected.allele);
    sort_genotype(record.genotype());
    record->genotype_quality = min_of(phred_of_log10(log10_without), kMaxGenotypeQuality);
    return;
  }
}

/// Sets DP and, unless no fragment favours an allele, the call.
template <LaneGroup Lanes>
PLAIT_HD void call_sample(Lanes lanes, const Workspace& memory, const genotype::WindowGenotypes& genotyped,
                          const RecordPlan& plan, const SiteRecord& draft) {
  const FlatRecord record = draft.record;
  const int best_mapq = genotyped.rates->best_mapq;
  const auto sums = lanes.total(genotyped.fragments.count(), [&, alleles = draft.support.by_fragment](int fragment) {
    if (alleles[fragment] == genotype::kElsewhere) return std::array<u32, 3>{};
    const int mapq = genotyped.fragments.read_over(fragment, draft.support.events).read.mapq;
    return std::array{1U, u32{alleles[fragment] >= 0}, static_cast<u32>(min_of(mapq, best_mapq))};
  });
  const auto depth = static_cast<int>(sums[0]);
  const auto decided = static_cast<int>(sums[1]);
  lanes.once([&] { record->depth = depth; });
  if (record->ploidy == 0 || decided == 0) return;
  const int quality = genotype_quality(lanes, genotyped, plan.site, decided,
                                       static_cast<double>(sums[2]) / depth * kUniqueMappingQuality / best_mapq);
  lanes.once([&] {
    set_genotype(genotyped, plan, record);
    record->genotype_quality = quality;
  });
  set_likelihoods(lanes, memory, genotyped, draft, plan.vcf_alleles());
  if (record->varies) return;
  lanes.once([&] {
    const int by_listed = quality_without_prior(quality, record.genotype(), record.likelihoods());
    record->genotype_quality = plan.has_non_ref ? quality_without_prior(by_listed, genotyped, plan.site) : by_listed;
    show_rejected_allele(genotyped, plan, record);
  });
}

template <LaneGroup Lanes>
PLAIT_OUTLINED SiteRecord make_record(Lanes lanes, Workspace& memory, const genotype::WindowGenotypes& genotyped,
                                      const RecordPlan& plan) {
  const bool is_whole = plan.detail == RecordDetail::kWhole;
  const int ploidy = genotyped.genotypes.ploidy();
  const int alleles = plan.alleles.size() + (plan.has_non_ref ? 1 : 0);
  RecordHead head;
  head.ref = genotype::ref_range(*genotyped.window, genotyped.sites[plan.site], plan.alleles.mask());
  head.ploidy = ploidy;
  head.allele_count = plan.alleles.size();
  head.annotated_alleles = plan.allele_annotations && is_whole ? alleles : 0;
  head.has_non_ref = plan.has_non_ref;
  const FlatRecord record(lanes, memory, head, multiset_count(alleles, ploidy));
  const SiteRecord draft{plan.site, record, find_support(lanes, memory, genotyped, plan, record)};
  call_sample(lanes, memory, genotyped, plan, draft);
  if (!is_whole) return draft;
  // None of these PLs is better than that of a listed ALT, so they would not have lowered GQ.
  if (plan.has_non_ref && record->has_genotype) add_non_ref_likelihoods(lanes, memory, genotyped, draft);
  ReadTallies tallies(lanes, memory, genotyped.fragments, draft.support);
  tallies.annotate(record);
  // GenotypeGVCFs divides these sums by AD, so a gVCF's must include every fragment that AD counts.
  tallies.count_by_allele(record, plan.is_for_gvcf);
  return draft;
}

}  // namespace plait::records
