#pragma once
// The annotations that follow from a record's calls.

#include <vector>

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// For each ALT, the lowest PL among the genotypes of the first `alleles` alleles that lack it. Entry 0 is unused.
std::vector<int> best_pls_without(int alleles, const SampleCall& call);

/// Sets QD, of which `quality` is the numerator, and AS_QD if the record has allele-specific annotations.
void set_quality_by_depth(Variant& variant, double quality);

/// Sets MLEAC and ExcessHet, which depend on the calls alone. Call it again when a record's alleles or ploidy change.
void count_genotypes(Variant& variant);

}  // namespace plait::records
