#pragma once
// A file whose reads cannot be used would give an empty VCF, which looks like a sample without variants.

#include <optional>

#include "callers/reads/filter.hpp"
#include "plait/error.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// The error for the first file in which under one read in a hundred passes the filter and has bases that can show a
/// variant. Each file is sampled over the whole genome, whatever the regions. One without reads is no error.
std::optional<Error> find_unusable_file(const alignments::ReadFiles& files, const fasta::Reference& reference,
                                        const reads::ReadFilter& filter);

}  // namespace plait::load
