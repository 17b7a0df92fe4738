#pragma once
// A read's alignment as a list of CIGAR segments. Equivalent CIGAR strings give the same segments.

#include "plait/detail/types/read.hpp"

namespace plait::reads {

enum class CigarKind : u8 { kAligned, kClipped, kInsertion, kDeletion };

struct CigarSegment {
  CigarKind kind = CigarKind::kAligned;
  int pos = 0;     ///< in the contig; a soft clip lies where it would if the alignment continued
  int offset = 0;  ///< in the read
  int length = 0;

  /// Whether each of its bases has a reference position.
  [[nodiscard]] PLAIT_HD bool is_placed() const { return kind == CigarKind::kAligned || kind == CigarKind::kClipped; }
  [[nodiscard]] PLAIT_HD Range positions() const { return {pos, kind == CigarKind::kInsertion ? pos : pos + length}; }
  [[nodiscard]] PLAIT_HD Range offsets() const {
    return {offset, kind == CigarKind::kDeletion ? offset : offset + length};
  }
};

/// Calls `visit(piece)` for each CIGAR segment from left to right, for a read that passed the filter. Insertions
/// outside the aligned bases count as soft clips, and deletions there are skipped.
template <class Visit>
PLAIT_HD void each_cigar_segment(const Read& read, Visit visit) {
  int last = size_of(read.cigar) - 1;
  while (!is_aligned(op_of(read.cigar[last]))) --last;
  int index = 0;
  int pos = read.pos;
  int offset = 0;
  for (; !is_aligned(op_of(read.cigar[index])); ++index) {
    const CigarOp op = op_of(read.cigar[index]);
    if (op == CigarOp::kSoftClip || op == CigarOp::kInsertion) offset += length_of(read.cigar[index]);
    if (op == CigarOp::kDeletion) pos += length_of(read.cigar[index]);
  }
  if (offset > 0) visit(CigarSegment{CigarKind::kClipped, pos - offset, 0, offset});

  CigarSegment open{CigarKind::kAligned, pos, offset, 0};
  const auto close = [&](CigarKind next) {
    if (open.length > 0) visit(open);
    open = {next, open.positions().end, open.offsets().end, 0};
  };
  for (; index <= last; ++index) {
    const CigarOp op = op_of(read.cigar[index]);
    const int length = length_of(read.cigar[index]);
    if (length == 0 || op == CigarOp::kPad || op == CigarOp::kHardClip) continue;
    CigarKind kind = op == CigarOp::kDeletion ? CigarKind::kDeletion : CigarKind::kInsertion;
    if (is_aligned(op)) kind = CigarKind::kAligned;
    if (kind != open.kind) close(kind);
    open.length += length;
  }
  close(CigarKind::kClipped);
  open.length = size_of(read.bases) - open.offset;
  close(CigarKind::kClipped);
}

/// The offset of the first base at or after `pos`. Inserted bases go with the base after them.
PLAIT_HD inline int offset_at(const Read& read, int pos) {
  int offset = size_of(read.bases);
  each_cigar_segment(read, [&](const CigarSegment& piece) {
    if (piece.is_placed() && pos < piece.positions().end)
      offset = min_of(offset, piece.offset + max_of(0, pos - piece.pos));
    if (piece.kind == CigarKind::kInsertion && pos <= piece.pos) offset = min_of(offset, piece.offset);
  });
  return offset;
}

/// The positions of the bases at `offsets`, with or without the clipped ones. Empty if none has a position.
PLAIT_HD inline Range positions_of(const Read& read, Range offsets, bool with_clips) {
  Range positions{read.pos, read.pos};
  each_cigar_segment(read, [&](const CigarSegment& piece) {
    if (with_clips ? !piece.is_placed() : piece.kind != CigarKind::kAligned) return;
    const Range part = piece.offsets().within(offsets).shifted(piece.pos - piece.offset);
    if (!part.empty()) positions = positions.empty() ? part : positions.hull(part);
  });
  return positions;
}

}  // namespace plait::reads
