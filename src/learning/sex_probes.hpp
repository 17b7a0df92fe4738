#pragma once

#include "callers/model/learnt_model.hpp"
#include "callers/reads/filter.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::learning {

/// On a known human build, sets each sample's depth of X and Y in `model`, whose designs must be fitted. It reads its
/// own sample of those chromosomes, since the cells that are spread over the genome have too little of them.
void measure_sex_chromosomes(const alignments::ReadFiles& files, const fasta::Reference& reference,
                             const reads::ReadFilter& filter, model::LearntModel& model);

}  // namespace plait::learning
