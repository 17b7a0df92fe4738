#pragma once
// A tile's filtered reads as flat arrays, in host or GPU memory.

#include "callers/reads/clipping.hpp"
#include "callers/reads/filter.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::reads {

inline constexpr int kMaxTileReference = 1 << 24;

/// All of a read but its CIGAR, bases and qualities, in one cache line.
struct ReadHead {
  int pos;
  // A piece of a long read has no mate, and uses the second of each pair.
  union {
    int mate_pos;
    int unbroken_end;
  };
  union {
    int template_length;
    u32 later_elements;  ///< of the CIGARs of the pieces that continue it
  };
  u16 flags;
  u16 sample;
  u16 library;
  u16 segment;
  u16 length;
  u8 mapq;  ///< as in the file
  bool has_equal_signs : 1;
  bool is_counted : 1;  ///< in the read statistics; valid only during loading
  bool is_long : 1;
  bool is_later_piece : 1;
  bool continues : 1;
  u64 name_hash;
  u64 first_base;
  Extent cigar;
  Range kept;
  Range reach;

  /// With the pieces that continue it.
  [[nodiscard]] PLAIT_HD Range whole_reach() const { return {reach.begin, is_long ? unbroken_end : reach.end}; }
};
static_assert(sizeof(ReadHead) == 64);

/// The sample of a dropped read whose read group is unknown.
inline constexpr u16 kNoSample = 0xffff;

/// A read that was dropped as a duplicate, or else for its MAPQ.
struct DroppedRead {
  Range span;
  u16 segment;
  u16 sample;
  u16 library;
  bool is_duplicate;
};

/// Where a long read leaves the reference for longer than any indel that is called: at a long gap or a long clip.
struct Break {
  enum class Kind : u8 { kInsertion, kDeletion, kClipBefore, kClipAfter };

  Range span;  ///< the base before it, and the bases that it deletes
  u16 segment;
  u16 sample;
  u8 mapq;
  Kind kind;
  int length;  ///< of a gap
};

/// A segment's part of the tile's arrays. One without reads may have no reference.
struct LoadedSegment {
  int origin = 0;  ///< the contig position of its first reference base
  Extent ref;
  Extent reads;  ///< sorted by position
};

struct TileReads {
  std::span<const LoadedSegment> segments;
  Bases ref;
  std::span<const ReadHead> heads;
  const u32* cigars = nullptr;
  const u8* bases = nullptr;
  const u8* quals = nullptr;
  Range reach_from_pos;                  ///< the hull of all reads' `reach`, relative to their positions
  std::span<const DroppedRead> dropped;  ///< of all samples and in any order; empty without ReadFilter::lists_dropped
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const Break> breaks{};  ///< of all samples and in any order
  std::size_t cigar_count = 0;      ///< these two are the sizes of the arrays above, if those are on the host
  std::size_t base_count = 0;
  bool has_long_reads = false;
  int sample = 0;  ///< that of the heads, if they are of one

  [[nodiscard]] PLAIT_HD Read read_of(const ReadHead& head) const {
    return {head.pos,
            head.is_long ? -1 : head.mate_pos,
            head.is_long ? 0 : head.template_length,
            head.flags,
            head.sample,
            head.library,
            usable_mapq(head.mapq),
            head.name_hash,
            {cigars + head.cigar.first, head.cigar.count},
            {bases + head.first_base, head.length},
            {quals + head.first_base, head.length},
            head.kept,
            head.reach,
            head.is_long,
            head.is_later_piece,
            head.continues,
            head.whole_reach().end};
  }

  PLAIT_HD Read operator[](u32 index) const { return read_of(heads[index]); }

  /// A short read as it is, or a piece of a long one with as much of those that continue it as reaches `end`.
  [[nodiscard]] PLAIT_HD Read through(u32 index, int end) const {
    const ReadHead& head = heads[index];
    Read read = read_of(head);
    if (!head.is_long) return read;
    const u32* later = cigars + head.cigar.end();
    u32 added = 0;
    for (; added < head.later_elements && (read.reach.end < end || !is_aligned(op_of(*(later + added - 1)))); ++added) {
      read.reach.end += op_of(later[added]) == CigarOp::kInsertion ? 0 : length_of(later[added]);
      read.kept.end += op_of(later[added]) == CigarOp::kDeletion ? 0 : length_of(later[added]);
    }
    read.cigar = {read.cigar.data(), head.cigar.count + added};
    read.bases = {read.bases.data(), static_cast<std::size_t>(read.kept.end)};
    read.quals = {read.quals.data(), read.bases.size()};
    return read;
  }

  [[nodiscard]] PLAIT_HD RefView ref_of(int segment) const {
    return {segments[segment].ref.of(ref), segments[segment].origin};
  }

  /// The index of the segment's first read that starts at or after `pos`.
  [[nodiscard]] PLAIT_HD u32 first_from(int segment, int pos) const {
    return partition_point(segments[segment].reads, [&](u32 read) { return heads[read].pos < pos; });
  }

  /// The reads of the segment that may reach into `range`.
  [[nodiscard]] PLAIT_HD Extent near(int segment, Range range) const {
    const u32 first = first_from(segment, range.begin - reach_from_pos.end);
    return {first, first_from(segment, range.end - reach_from_pos.begin) - first};
  }
};

/// The last step of loading a read: resolves `=` in `bases`, and sets the head's `kept` and `reach`.
PLAIT_HD inline void clip_read(Read read, std::span<u8> bases, RefView ref, bool soft_clips, ReadHead& head) {
  if (head.has_equal_signs) resolve_equal_signs(read, ref, bases);
  if (head.is_long) return;
  head.kept = kept_offsets(read, soft_clips).within(without_primers(read, ref));
  head.reach = positions_of(read, head.kept, true);
}

}  // namespace plait::reads
