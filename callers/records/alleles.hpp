#pragma once
// Changes to how a finished record spells and lists its alleles.

#include <span>

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Removes the first and last bases that all spelt alleles share, as far as each keeps one.
void trim_alleles(Variant& record);

/// Lists the alleles `order` in place of the old ones. They include all that are called, and one may stand twice.
void relist_alleles(Variant& record, std::span<const int> order);

/// Writes a haploid call over this many alleles as the homozygous diploid one. No heterozygote is the second likeliest.
void code_as_diploid(SampleCall& call, int alleles);

}  // namespace plait::records
