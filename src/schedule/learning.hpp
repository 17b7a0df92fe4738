#pragma once

#include "callers/learnt_model.hpp"
#include "src/io/alignment_file.hpp"
#include "src/io/reference.hpp"

namespace plait {

/// Fits the model at a bounded choice of places in the whole file. The places follow from the positions of the reads
/// alone, so they are the same for any regions, threads and file format.
LearntModel learn_model(const AlignmentFile& file, const Reference& reference, int threads);

}  // namespace plait
