#pragma once
// Checks that the reads were aligned to the given reference. Each throws if they were not.

#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// The reference must share a contig with the reads' header, and every shared contig must have the same length.
void require_same_build(const fasta::Reference& reference, const std::string& reads_name,
                        std::span<const Contig> contigs);

/// The reference must have every wanted contig that has reads.
void require_contigs(const fasta::Reference& reference, const alignments::ReadFiles& reads,
                     std::span<const Interval> wanted);

/// Compares a few reads with the reference, which may have the right names and lengths and yet other bases.
void require_same_bases(const fasta::Reference& reference, const alignments::ReadFiles& reads);

}  // namespace plait::load
