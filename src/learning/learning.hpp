#pragma once

#include "callers/model/learnt_model.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::learning {

struct LearningRules {
  bool keep_duplicates = false;
  int stutter = 0;  ///< for `default_model`
  int ploidy = 2;
  bool with_base_errors = false;
  std::string mitochondria;  ///< a contig that is mitochondrial whatever its name
};

/// The defaults for each library's platform.
model::LearntModel starting_model(const alignments::ReadFiles& files, const LearningRules& rules);

/// Fits the model to a bounded sample of the genome (docs/model.md, "What is learnt"). The sample depends only on the
/// positions of the reads, so the model is the same for any regions, thread count and file format.
model::LearntModel learn_model(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                               const LearningRules& rules = {});

/// Updates a stored model. Error rates still hold after reads are added, but with a stale depth true calls would look
/// mismapped. So this takes a small sample, and measures again each depth that is off and each part that is missing.
void refresh_depths(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                    model::LearntModel& model, const LearningRules& rules = {});

}  // namespace plait::learning
