#pragma once
// Computes a record's annotations. docs/architecture.md says how to add one.

#include <span>

#include "callers/genotype/allele_support.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Sets the INFO values and each sample's strand counts, once the calls are set. `quality` is for QD, and
/// `all` is the fragments of DP.
void annotate(Variant& variant, double quality, std::span<const genotype::AlleleSupport> all, bool by_allele);

/// Sets QD, of which `quality` is the numerator, and AS_QD if the record has allele-specific annotations.
void set_quality_by_depth(Variant& variant, double quality);

/// Sets each allele's strand counts and sum of squared MAPQs from `support`.
void count_by_allele(std::span<const genotype::AlleleSupport> support, std::span<AlleleAnnotations> alleles);

/// Sets MLEAC and ExcessHet, which depend on the calls alone. Call it again when a record's alleles or ploidy change.
void count_genotypes(Variant& variant);

}  // namespace plait::records
