#pragma once
// Changes the representation and order of a finished record's alleles.

#include <span>

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Trims the trailing and leading bases that all non-symbolic alleles share, leaving at least one base in each.
void trim_alleles(Variant& record);

/// Keeps the alleles with the indices in `order`, which must include all called alleles and may repeat one.
void relist_alleles(Variant& record, std::span<const int> order);

/// Appends <NON_REF>, with no fragments and the record's highest PL.
void append_non_ref(Variant& record);

/// Cuts each sample's AD and PL to REF and the ALTs in its GT or AD, which become its `local_alleles`.
void keep_local_alleles(Variant& record);

/// Rewrites a diploid call as a haploid one, with the PLs of its homozygous genotypes. A heterozygous GT is dropped.
void code_as_haploid(SampleCall& call, int alleles);

/// Rewrites a haploid call as a homozygous diploid one. A heterozygous genotype never gets the second-best PL.
void code_as_diploid(SampleCall& call, int alleles);

}  // namespace plait::records
