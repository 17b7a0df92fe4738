#pragma once

#include "callers/model/learnt_model.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::engine {

struct LearningRules {
  bool keep_duplicates = false;
  int stutter = 0;  ///< for `default_model`
};

/// Fits the model at a bounded choice of places in the whole file. The places follow from the positions of the reads
/// alone, so they are the same for any regions, threads and file format.
model::LearntModel learn_model(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                               const LearningRules& rules = {});

/// For a stored model. Error rates outlast a top-up of reads, but a stale depth would take true calls for foreign: so
/// this glances at the file, and measures a depth again if it is off. It also measures the profiles that are missing.
void refresh_depths(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                    model::LearntModel& model, const LearningRules& rules = {});

}  // namespace plait::engine
