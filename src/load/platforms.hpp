#pragma once

#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// Tells the kind of each read group's reads from the first of them in the file, and from its PL. The reads decide
/// whether they are long, since a header's PL is often copied from another run.
alignments::GroupPlatforms find_platforms(const alignments::AlignmentFile& file, const fasta::Reference& reference);

}  // namespace plait::load
