#pragma once
// Indexes a BAM file on all threads. Only a record tells where the next begins, so each piece of the file guesses its
// first. A guess holds if the piece before ends on it, and otherwise that piece is read again.

#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"

namespace plait::alignments {

inline constexpr u64 kIndexedPieceBytes = u64{4} << 20;

/// Writes a BAI index, or a CSI index if the contigs need one. `first_record` is the virtual offset after the header.
/// Returns false, and says nothing, if the file is damaged or unsorted or the index cannot be written.
bool index_bam(const std::string& path, u64 first_record, std::span<const Contig> contigs,
               const std::string& index_path, u64 piece_bytes = kIndexedPieceBytes);

}  // namespace plait::alignments
