#pragma once
// The last changes to a segment's records, once all its windows have given theirs in order.

#include <span>

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Sets every FILTER except those of rejected alleles, which come from the genotyper. Such a record gets no other.
void apply_filters(std::span<Variant> records, double min_quality);

/// Applies --diploid-coding and fills in a gVCF's missing PLs. In the sorted `unresolved` ranges, a sample without an
/// ALT gets GQ 0.
void finish_genotypes(std::span<Variant> records, std::span<const Range> unresolved, bool is_gvcf, bool diploid_coding);

}  // namespace plait::records
