#pragma once
// Finds well-supported alleles that were not called, so that none is dropped silently (docs/model.md).

#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

/// Sets `genotyped.rejected`, once the genotype is chosen. An allele is well supported if it would be called
/// without the artefacts, or if at least three fragments, and a tenth of the depth, support it confidently.
void find_rejected_alleles(WindowGenotypes& genotyped);

}  // namespace plait::genotype
