#include "callers/records/finishing.hpp"

#include "callers/records/alleles.hpp"
#include "callers/records/annotations.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

/// How many of the sample's chromosomes the earlier records have deleted at `pos`.
int deleted_copies(std::span<const Variant> earlier, int sample, int pos) {
  int copies = 0;
  for (auto record = earlier.rbegin(); record != earlier.rend() && pos - record->pos <= kMaxIndelLength; ++record) {
    if (record->is_rejected()) continue;
    for (const int allele : record->samples[sample].genotype) {
      const std::string& text = record->alleles[allele];
      const int deleted = size_of(record->alleles[0]) - size_of(text);
      if (text != kSpanningDeletion && deleted > 0 && pos <= record->pos + deleted) ++copies;
    }
  }
  return copies;
}

/// A record conflicts with earlier deletions if it has a `*` that none explains, or more ALTs than they leave
/// chromosomes for. This is rare, since two windows that meet inside a deletion both see all of it.
bool conflicts(const Variant& record, std::span<const Variant> earlier) {
  for (int sample = 0; sample < size_of(record.samples); ++sample) {
    const SampleCall& call = record.samples[sample];
    int spanned = 0;
    int changed = 0;
    for (const int allele : call.genotype) {
      if (allele > 0) ++(record.alleles[allele] == kSpanningDeletion ? spanned : changed);
    }
    if (changed == 0) continue;
    const int deleted = deleted_copies(earlier, sample, record.pos);
    if (spanned > deleted || changed + deleted > call.ploidy) return true;
  }
  return false;
}

}  // namespace

void apply_filters(std::span<Variant> records, double min_quality) {
  for (int index = 0; index < size_of(records); ++index) {
    Variant& record = records[index];
    if (record.is_rejected()) continue;
    if (record.quality < min_quality) record.filters.add(VcfFilter::kLowQual);
    if (conflicts(record, records.first(index))) record.filters.add(VcfFilter::kConflict);
  }
}

void finish_genotypes(std::span<Variant> records, std::span<const Range> unresolved, bool is_gvcf,
                      bool diploid_coding) {
  for (Variant& record : records) {
    const auto next = std::ranges::upper_bound(unresolved, record.pos, {}, &Range::end);
    const bool is_unresolved = next != unresolved.end() && next->contains(record.pos);
    const int alleles = size_of(record.alleles);
    for (SampleCall& call : record.samples) {
      // Joint genotypers need PLs on every record of a gVCF, and read equal PLs as no data.
      if (is_gvcf && call.genotype.empty() && multisets_fit(alleles, written_ploidy(call.ploidy), kMaxGenotypes))
        call.likelihoods.assign(multiset_count(alleles, written_ploidy(call.ploidy)), 0);
      if (is_unresolved && !record.has_alt(call)) call.quality = 0;
      if (diploid_coding) code_as_diploid(call, alleles);
    }
    if (diploid_coding || record.forced) count_genotypes(record);
  }
}

}  // namespace plait::records
