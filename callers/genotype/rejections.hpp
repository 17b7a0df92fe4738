#pragma once
// Finds the alleles that reads support well and that the model did not call, so that none is dropped in silence.

#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

/// Sets `genotyped.rejected`, once each sample has its set. An allele is supported well if it would be called were all
/// reads the sample's own, or if a tenth of the fragments, and three, leave no doubt that they show it.
void find_rejected_alleles(const ScoredWindow& window, WindowGenotypes& genotyped);

}  // namespace plait::genotype
