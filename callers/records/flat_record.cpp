#include "callers/records/flat_record.hpp"

#include "callers/genotype/sites.hpp"
#include "callers/records/annotations.hpp"

namespace plait::records {

std::string phase_id(const ScoredWindow& window, const PhaseSet& first) {
  return std::to_string(window.origin + first.ref.begin + 1) + '_' + genotype::allele_text(window, first.ref, 0) + '_' +
         genotype::allele_text(window, first.ref, first.alt);
}

void append_variant(const ScoredWindow& window, FlatRecord record, std::vector<Variant>& variants) {
  Variant& variant = variants.emplace_back();
  variant.contig = window.contig;
  variant.pos = window.origin + record->ref.begin;
  variant.quality = record->quality;
  variant.filters = record->filters;
  variant.forced = record->forced;

  SampleCall& call = variant.samples.emplace_back();
  const int alleles = record->allele_count + (record->has_non_ref ? 1 : 0);
  variant.alleles.reserve(alleles);
  call.allele_depths.resize(alleles);
  for (const ListedAllele& allele : record.alleles()) {
    call.allele_depths[variant.alleles.size()] = static_cast<int>(allele.depth);
    variant.alleles.push_back(genotype::allele_text(window, record->ref, allele.events));
  }
  if (record->has_non_ref) variant.alleles.emplace_back(kNonRefAllele);

  call.ploidy = record->ploidy;
  call.genotype.assign(record.genotype().begin(), record.genotype().end());
  call.depth = record->depth;
  call.quality = record->genotype_quality;
  call.likelihoods.assign(record.likelihoods().begin(), record.likelihoods().end());
  if (const PhaseSet& first = record->phase_set; !first.ref.empty()) {
    call.phase_set = window.origin + first.ref.begin;
    call.phase_id = phase_id(window, first);
  }
  call.side = record->side;
  if (!record->is_annotated) return;

  Annotations& info = variant.info;
  info.depth = record->depth;
  info.annotated_fragments = record->tally.fragments;
  info.mapq_squares = record->tally.mapq_squares;
  info.strands = call.strands = record->tally.strands;
  info.rank_sums = record->tally.rank_sums;
  info.by_allele.assign(record.by_allele().begin(), record.by_allele().end());
  set_quality_by_depth(variant, record->plain_quality);
  count_genotypes(variant);
}

}  // namespace plait::records
