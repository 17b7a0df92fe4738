#pragma once
// Whether the reads were aligned to this reference.

#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// Some contig of the reads' header must be in the reference, and all that are must have its length.
void require_same_build(const fasta::Reference& reference, const std::string& reads_name,
                        std::span<const Contig> contigs);

/// The reference must have every wanted contig that has reads.
void require_contigs(const fasta::Reference& reference, const alignments::ReadFiles& reads,
                     std::span<const Interval> wanted);

/// Compares a few reads with the reference, which may have the right names and lengths and yet other bases.
void require_same_bases(const fasta::Reference& reference, const alignments::ReadFiles& reads);

}  // namespace plait::load
