#include "src/engine/segment_writer.hpp"

#include "callers/gvcf/ref_confidence.hpp"
#include "callers/records/alleles.hpp"
#include "callers/records/annotations.hpp"
#include "callers/records/conflicts.hpp"
#include "plait/detail/base/multisets.hpp"
#include "src/output/vcf_text.hpp"

namespace plait {
namespace {

bool is_call(const Variant& record) {
  return std::ranges::any_of(record.samples, [&](const SampleCall& call) {
    return std::ranges::any_of(call.genotype, [&](int allele) { return record.is_alternate(allele); });
  });
}

void count(const Variant& record, WorkCounts& work) {
  ++work[Count::kRecords];
  if (record.passes()) ++work[Count::kPassingRecords];
}

/// Where a window was not resolved, no sample is sure to have only the reference.
void zero_gq_of_hom_ref(std::span<const Range> unresolved, std::span<Variant> records) {
  for (const Range range : unresolved) {
    for (auto record = std::ranges::lower_bound(records, range.begin, {}, &Variant::pos);
         record != records.end() && record->pos < range.end; ++record) {
      for (SampleCall& call : record->samples) {
        if (std::ranges::none_of(call.genotype, [&](int allele) { return record->is_alternate(allele); }))
          call.quality = 0;
      }
    }
  }
}

/// Joint genotypers need likelihoods on every record, and read equal ones as no data.
void fill_likelihoods(Variant& record) {
  SampleCall& call = record.samples[0];
  const int ploidy = written_ploidy(call.ploidy);
  if (call.genotype.empty() && multisets_fit(size_of(record.alleles), ploidy, kMaxGenotypes))
    call.likelihoods.assign(multiset_count(size_of(record.alleles), ploidy), 0);
}

}  // namespace

SegmentWriter::SegmentWriter(const CallContext& context, Backend& backend, Cores* cores)
    : context_(&context),
      backend_(&backend),
      vcf_(context.output.vcf && context.output.vcf->compressed),
      gvcf_(context, backend, cores) {
  if (context.known != nullptr) known_.emplace(*context.known);
  for (int ploidy = 0; ploidy <= kMaxPloidy; ++ploidy) odds_.emplace_back(ploidy);
}

void SegmentWriter::write(const Segment& segment, int index, SegmentRecords& records, WorkCounts& work) {
  const OutputRules& rules = context_->output;
  const Contig& contig = context_->reads->contigs()[segment.contig];
  vcf_.start_contig(contig.name);
  if (!rules.vcf) records.vcf.clear();
  finish(segment, index, records);
  for (const Variant& record : rules.vcf ? records.vcf : records.gvcf) {
    if (!segment.wants({record.pos, record.pos + 1})) continue;
    if (rules.vcf && (!rules.passing_only || record.passes() || record.forced)) {
      append_vcf_line(record, contig, *rules.vcf, vcf_.text());
      vcf_.end_record({record.pos, record.end()});
      count(record, work);
    } else if (!rules.vcf && is_call(record)) {
      count(record, work);
    }
  }
  if (rules.gvcf) gvcf_.write(segment, index, records.gvcf, records.unresolved, *rules.gvcf, odds_);
}

void SegmentWriter::finish(const Segment& segment, int index, SegmentRecords& records) {
  const OutputRules& rules = context_->output;
  if (rules.vcf) genotype_forced_sites(segment, index, false, records.vcf);
  if (rules.gvcf) genotype_forced_sites(segment, index, true, records.gvcf);
  std::ranges::for_each(records.gvcf, fill_likelihoods);
  std::vector<Variant*> all;
  for (std::vector<Variant>* list : {&records.vcf, &records.gvcf}) {
    mark_conflicts(*list);
    zero_gq_of_hom_ref(records.unresolved, *list);
    for (Variant& record : *list) all.push_back(&record);
  }
  for (Variant* record : all) {
    for (SampleCall& call : record->samples) {
      if (rules.diploid_coding) code_as_diploid(call, size_of(record->alleles));
    }
    if (rules.diploid_coding || record->forced) count_genotypes(*record);
  }
  if (!known_) return;
  std::ranges::stable_sort(all, {}, &Variant::pos);
  known_->name(context_->reads->contigs()[segment.contig].name, all);
}

}  // namespace plait
