#pragma once
// Copies of reads that cannot be searched where they are.

#include "src/io/alignments/alignment_file.hpp"

namespace plait::alignments {

/// Saves a pipe's bytes, and returns the copy's path. `check` sees the header as soon as it is there.
std::string save_pipe(const std::string& path, files::ScratchFolder& scratch, const HeaderCheck& check);

/// Returns the path of a BAM file with the records of a SAM file. `name` is for messages.
std::string sam_to_bam(const std::string& path, const std::string& name, files::ScratchFolder& scratch);

}  // namespace plait::alignments
