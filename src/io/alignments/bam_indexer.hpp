#pragma once
// Indexes a BAM file on all threads. Only a record tells where the next begins, so each piece of the file guesses its
// first. A guess holds if the piece before ends on it, and otherwise that piece is read again.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/contig.hpp"

namespace plait::alignments {

inline constexpr u64 kIndexedPieceBytes = u64{16} << 20;
inline constexpr int kIndexWindowShift = 14;

/// Consecutive records that start in one 16 kb window and end in one, which an index cannot tell apart.
struct RecordGroup {
  int contig = 0;
  int first_pos = 0;
  int last_pos = 0;
  i64 end = 0;
  u64 offset_after = 0;
};

/// Groups the records between two virtual offsets, on a GPU. It returns nothing unless they are valid, sorted and end
/// at the second offset; the piece is then read on the host. Any thread may call it.
using ChunkScanner = std::function<std::optional<std::vector<RecordGroup>>(u64, u64)>;

/// Writes a BAI index, or a CSI index if the contigs need one. `first_record` is the virtual offset after the header.
/// Returns false, and says nothing, if the file is damaged or unsorted or the index cannot be written.
bool index_bam(const std::string& path, u64 first_record, std::span<const Contig> contigs,
               const std::string& index_path, const ChunkScanner& scanner = {}, u64 piece_bytes = kIndexedPieceBytes);

}  // namespace plait::alignments
