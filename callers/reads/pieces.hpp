#pragma once
// Cuts a long read into pieces, which the stages take as they do short reads. A step then works on a bounded number of
// bases, and a tile holds only the part of a read that it needs.
//
// Pieces are cut between two aligned bases, on a grid of the contig. Consecutive pieces lie end to end in the arrays of
// bases and of CIGARs, so TileReads::through joins them without copying. Clips and the gaps that are too long to call
// belong to no piece, and are listed as breaks.

#include "callers/reads/clip_bridge.hpp"
#include "callers/reads/tile_reads.hpp"

namespace plait::reads {

inline constexpr int kPieceGrid = 512;
/// A piece that continues another is at least this far from the start of its unbroken alignment.
inline constexpr int kLeastLead = 128;

struct PieceSizes {
  u32 pieces = 0;
  u32 bases = 0;
  u32 cigar_elements = 0;
  u32 breaks = 0;
};

/// Arrays with room for a read's PieceSizes.
struct PieceRoom {
  ReadHead* heads;
  u32* offsets;  ///< of each piece in the read
  u32* cigars;
  Break* breaks;
};

/// Each alignment of a long read is phased by its own evidence, so each has its own name.
PLAIT_HD inline u64 alignment_hash(u64 name_hash, int pos) { return mix(name_hash + static_cast<u64>(pos)); }

class PieceCutter {
 public:
  /// It only measures the part of a read in `loaded`.
  PLAIT_HD explicit PieceCutter(Range loaded) : loaded_(loaded) {}

  /// It also writes the pieces. `model` has what their heads share, and the first's `first_base` and `cigar.first`.
  PLAIT_HD PieceCutter(Range loaded, const ReadHead& model, PieceRoom room)
      : loaded_(loaded), model_(model), room_(room), writes_(true) {}

  /// Takes one read that passed the filter. Its bases are not used.
  PLAIT_HD PieceSizes cut(Read read, const Bridges& bridges) {
    const auto hard_clip = [](u32 element) { return op_of(element) == CigarOp::kHardClip ? length_of(element) : 0; };
    read.bases = read.quals;
    each_cigar_segment(read, [&](const CigarSegment& segment) {
      if (segment.kind != CigarKind::kAligned) return;
      if (end_ < 0) {
        const auto [inserted, deleted, aligned] = bridges.before;
        const CigarSegment first{CigarKind::kAligned, segment.pos - deleted - aligned,
                                 segment.offset - inserted - aligned, aligned};
        if (first.offset + hard_clip(read.cigar.front()) > kMaxIndelLength)
          add_break({first.pos - 1, first.pos}, Break::Kind::kClipBefore, 0);
        if (aligned > 0) add_aligned(first);
      }
      add_aligned(segment);
    });
    const auto [inserted, deleted, aligned] = bridges.after;
    if (aligned > 0) add_aligned({CigarKind::kAligned, end_ + deleted, end_offset_ + inserted, aligned});
    close_unbroken();
    if (size_of(read.quals) - end_offset_ + hard_clip(read.cigar.back()) > kMaxIndelLength)
      add_break({end_ - 1, end_}, Break::Kind::kClipAfter, 0);
    return sizes_;
  }

 private:
  /// Only a run of insertions between single aligned bases gives a piece this long, which is near the limit of a head.
  static constexpr int kMostPieceBases = 30'000;

  PLAIT_HD void add_aligned(const CigarSegment& segment) {
    const bool is_first = end_ < 0;
    const int inserted = segment.offset - end_offset_;
    const int deleted = segment.pos - end_;
    const bool is_broken = !is_first && max_of(inserted, deleted) > kMaxIndelLength;
    if (is_broken)
      add_break({end_ - 1, segment.pos}, inserted > deleted ? Break::Kind::kInsertion : Break::Kind::kDeletion,
                max_of(inserted, deleted));
    if (is_first) first_ = segment.pos;
    if (is_first || is_broken || (is_open_ && segment.offset - offset_ > kMostPieceBases)) {
      close_unbroken();
      begin_ = segment.pos;
    }
    end_ = segment.positions().end;
    end_offset_ = segment.offsets().end;
    Range left = segment.positions().within(loaded_);
    if (left.empty()) return;
    if (is_open_) {
      add_element(CigarOp::kInsertion, inserted);
      add_element(CigarOp::kDeletion, deleted);
    } else {
      open(left.begin, segment.offset + (left.begin - segment.pos));
    }
    while (true) {
      const int line = ((max_of(reach_.begin, begin_ + kLeastLead) / kPieceGrid) + 1) * kPieceGrid;
      const int stop = min_of(left.end, max_of(line, left.begin + 1));
      add_element(CigarOp::kMatch, stop - left.begin);
      reach_.end = left.begin = stop;
      length_ = segment.offset + (stop - segment.pos) - offset_;
      if (left.empty()) return;
      close();
      open(stop, offset_ + length_);
    }
  }

  PLAIT_HD void add_element(CigarOp op, int length) {
    if (length == 0) return;
    if (writes_) room_.cigars[sizes_.cigar_elements] = (length << 4) | static_cast<int>(op);
    ++sizes_.cigar_elements;
  }

  PLAIT_HD void add_break(Range span, Break::Kind kind, int length) {
    if (!span.overlaps(loaded_)) return;
    if (writes_)
      room_.breaks[sizes_.breaks] = {span, model_.segment, model_.sample, usable_mapq(model_.mapq), kind, length};
    ++sizes_.breaks;
  }

  PLAIT_HD void open(int pos, int offset) {
    is_open_ = true;
    reach_ = {pos, pos};
    offset_ = offset;
    first_element_ = sizes_.cigar_elements;
  }

  PLAIT_HD void close() {
    if (writes_) {
      ReadHead head = model_;
      head.pos = reach_.begin;
      head.flags &= flag::kReverse | flag::kSupplementary;
      head.length = static_cast<u16>(length_);
      head.is_long = true;
      head.is_later_piece = reach_.begin > first_;
      head.continues = reach_.begin > begin_;
      head.first_base += sizes_.bases;
      head.cigar = {model_.cigar.first + first_element_, sizes_.cigar_elements - first_element_};
      head.kept = {0, length_};
      head.reach = reach_;
      room_.heads[sizes_.pieces] = head;
      room_.offsets[sizes_.pieces] = offset_;
    }
    ++sizes_.pieces;
    sizes_.bases += length_;
    is_open_ = false;
  }

  /// Tells the pieces since the last break how far they continue.
  PLAIT_HD void close_unbroken() {
    if (is_open_) close();
    for (; writes_ && told_ < sizes_.pieces; ++told_) {
      ReadHead& head = room_.heads[told_];
      head.unbroken_end = reach_.end;
      head.later_elements = model_.cigar.first + sizes_.cigar_elements - head.cigar.end();
    }
  }

  Range loaded_;
  ReadHead model_{};
  PieceRoom room_{};
  bool writes_ = false;
  PieceSizes sizes_;
  int first_ = 0;       ///< the position of the first aligned base
  int begin_ = 0;       ///< the same since the last break
  int end_ = -1;        ///< the end of the aligned bases so far; negative before the first
  int end_offset_ = 0;  ///< the same in the read
  u32 told_ = 0;        ///< the pieces that are finished

  // The piece that is being made.
  bool is_open_ = false;
  Range reach_;
  int offset_ = 0;
  int length_ = 0;
  u32 first_element_ = 0;
};

}  // namespace plait::reads
