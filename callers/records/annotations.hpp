#pragma once

#include <span>

#include "callers/genotype/allele_support.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// Sets the INFO values and the samples' strands, of a record whose samples are set. `quality` is what QD divides.
void annotate(Variant& variant, double quality, std::span<const genotype::AlleleSupport> all, bool by_allele);

/// Sets each allele's strands and squared MAPQs from these fragments.
void count_by_allele(std::span<const genotype::AlleleSupport> support, std::span<AlleleAnnotations> alleles);

/// Sets those that follow from the calls alone, as they must be again when a record's alleles or ploidy change.
void count_genotypes(Variant& variant);

}  // namespace plait::records
