#pragma once
// Finds the mismatches, indels and soft clips in a read's original alignment.

#include "callers/reads/clipped_gaps.hpp"
#include "callers/reads/clipping.hpp"
#include "plait/detail/exec/executor.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::reads {

inline constexpr int kMinMismatchQuality = 13;
/// A soft clip is evidence if it keeps this many bases of this quality.
inline constexpr int kMinClipBases = 5;
inline constexpr int kMinClipQuality = 20;

/// The left-aligned event of an I or D segment, in contig positions. False if it is trimmed, too long or has an N.
PLAIT_HD inline bool event_of_gap(const Read& read, const CigarSegment& gap, RefView ref, Event& event) {
  if (gap.length > kMaxIndelLength || gap.offset <= read.kept.begin || gap.offsets().end >= read.kept.end ||
      gap.positions().end >= ref.range().end) {
    return false;
  }
  for (int offset = gap.offset; offset < gap.offsets().end; ++offset) {
    if (read.bases[offset] == kN) return false;
  }
  event = gap.kind == CigarKind::kDeletion
              ? Event::deletion(gap.pos - ref.origin, gap.length)
              : Event::insertion(gap.pos - ref.origin, gap.length, [&](int i) { return read.bases[gap.offset + i]; });
  const bool callable = left_align(event, ref.bases) && has_known_reference(event, ref.bases);
  event.pos += ref.origin;
  return callable;
}

/// The left-aligned indel of an I or D segment, or the one behind a soft clip. False if there is none.
PLAIT_HD inline bool indel_of_segment(const Read& read, const CigarSegment& piece, RefView ref, Event& event) {
  if (!piece.is_placed()) return event_of_gap(read, piece, ref, event);
  if (piece.kind != CigarKind::kClipped || !ClipSearch(read, piece, ref).find(event)) return false;
  event.pos -= ref.origin;
  const bool callable = left_align(event, ref.bases) && has_known_reference(event, ref.bases);
  event.pos += ref.origin;
  return callable;
}

/// Calls `visit(pos, base)` for each mismatch of at least kMinMismatchQuality in an aligned segment.
template <class Visit>
PLAIT_HD void each_mismatch(const Read& read, const CigarSegment& piece, RefView ref, Visit visit) {
  constexpr int kWord = sizeof(u64);
  const int to_pos = piece.pos - piece.offset;
  const Range offsets = piece.offsets().within(read.kept).within(ref.range().shifted(-to_pos));
  for (int offset = offsets.begin; offset < offsets.end;) {
    const int stop = min_of(offset + kWord, offsets.end);
    if (stop - offset == kWord && load_word(&read.bases[offset]) == load_word(&ref.bases[offset + to_pos - ref.origin]))
      offset = stop;
    for (; offset < stop; ++offset) {
      const u8 base = read.bases[offset];
      const u8 expected = ref[offset + to_pos];
      if (base != expected && base != kN && expected != kN && read.quals[offset] >= kMinMismatchQuality) {
        visit(offset + to_pos, base);
      }
    }
  }
}

PLAIT_HD inline bool is_trusted_clip(const Read& read, const CigarSegment& clip) {
  const Range offsets = clip.offsets().within(read.kept);
  int good = 0;
  for (int offset = offsets.begin; offset < offsets.end; ++offset)
    good += read.quals[offset] >= kMinClipQuality ? 1 : 0;
  return good >= kMinClipBases;
}

/// The bit mask of the `events` (at most 64, with positions relative to `origin`) that the read's alignment shows.
PLAIT_HD inline u64 shown_events(const Read& read, RefView ref, std::span<const Event> events, int origin) {
  // A soft clip that fewer SNPs than this would explain is not taken as support for an indel.
  constexpr int kManySnps = 4;
  u64 shown = 0;
  bool any_indel = false;
  for (const Event& event : events) any_indel = any_indel || !event.is_snp();
  each_cigar_segment(read, [&](const CigarSegment& piece) {
    Event gap;
    const bool may_be_snps =
        piece.kind == CigarKind::kClipped && clip_mismatches(read, piece, ref, kManySnps) < kManySnps;
    const bool has_gap = any_indel && !may_be_snps && indel_of_segment(read, piece, ref, gap);
    for (int index = 0; index < size_of(events); ++index) {
      const Event& event = events[index];
      const int offset = origin + event.pos - piece.pos + piece.offset;
      const bool has_snp = piece.kind == CigarKind::kAligned && event.is_snp() && piece.offsets().contains(offset) &&
                           read.bases[offset] == event.alt_base(0);
      if (has_snp || (has_gap && gap.shifted(-origin) == event)) shown |= bit(index);
    }
  });
  return shown;
}

}  // namespace plait::reads
