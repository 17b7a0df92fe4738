#pragma once
// The last changes to a segment's records, which come in order from all its windows.

#include <span>

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Sets every FILTER but the rejections, which come from the genotyper. A rejected record gets no other.
void apply_filters(std::span<Variant> records, double min_quality);

/// In the sorted ranges of `unresolved` windows, a sample without an ALT gets GQ 0. This also applies --diploid-coding.
void finish_genotypes(std::span<Variant> records, std::span<const Range> unresolved, bool is_gvcf, bool diploid_coding);

}  // namespace plait::records
