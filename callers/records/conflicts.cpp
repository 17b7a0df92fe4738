#include "callers/records/conflicts.hpp"

#include "plait/detail/base/limits.hpp"
#include "plait/detail/base/portable.hpp"

namespace plait {
namespace {

/// How many of the sample's chromosomes the earlier records have deleted at `pos`.
int deleted_copies(std::span<const Variant> earlier, int sample, int pos) {
  int copies = 0;
  for (auto record = earlier.rbegin(); record != earlier.rend() && pos - record->pos <= kMaxIndelLength; ++record) {
    if (record->rejection) continue;
    for (const int allele : record->samples[sample].genotype) {
      const std::string& text = record->alleles[allele];
      const int deleted = size_of(record->alleles[0]) - size_of(text);
      if (text != kSpanningDeletion && deleted > 0 && pos <= record->pos + deleted) ++copies;
    }
  }
  return copies;
}

}  // namespace

void mark_conflicts(std::span<Variant> records) {
  for (int index = 0; index < size_of(records); ++index) {
    Variant& record = records[index];
    for (int sample = 0; !record.rejection && sample < size_of(record.samples); ++sample) {
      const SampleCall& call = record.samples[sample];
      int spanned = 0;
      int changed = 0;
      for (const int allele : call.genotype) {
        if (allele > 0) ++(record.alleles[allele] == kSpanningDeletion ? spanned : changed);
      }
      if (changed == 0) continue;
      const int deleted = deleted_copies(records.first(index), sample, record.pos);
      if (spanned > deleted || changed + deleted > call.ploidy) record.conflict = true;
    }
  }
}

}  // namespace plait
