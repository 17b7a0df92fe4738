#pragma once
// A file whose reads cannot be used would give an empty VCF, which looks like a sample without variants.

#include <optional>

#include "callers/reads/filter.hpp"
#include "plait/error.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// Returns the error for the first file in which under 1% of the reads pass the filter and have usable base qualities.
/// Each file is sampled over the whole genome, whatever the regions. A file without reads is not an error.
std::optional<Error> find_unusable_file(const alignments::ReadFiles& files, const fasta::Reference& reference,
                                        const reads::ReadFilter& filter);

}  // namespace plait::load
