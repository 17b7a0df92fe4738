#pragma once
// Fits how often long reads have the wrong length of a repeat (docs/model.md, "Long reads"). In a long homopolymer most
// may have, so the commonest length need not be an allele. Each round of the fit weighs a repeat's possible genotypes,
// and counts the reads' errors under each.

#include "callers/learn/repeat_counter.hpp"

namespace plait::long_reads {

/// Sets the gap tables of the libraries of long reads, which come with their platforms' defaults. If there are no short
/// reads, it fits the indel priors too.
void fit_lengths(const learn::LengthCensus& census, model::LearntModel& model);

}  // namespace plait::long_reads
