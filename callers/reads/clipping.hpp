#pragma once
// Decides which bases of a read are used: adapters, clipped primers and low-quality ends are trimmed.

#include "callers/reads/cigar.hpp"

namespace plait::reads {

/// Both ends are trimmed back to the first base of at least this quality.
inline constexpr int kMinEndQuality = 10;

/// The read's offsets without adapter read-through, which starts where the fragment ends. Other soft clips are kept.
PLAIT_HD inline Range without_adapter(const Read& read) {
  const Range all{0, size_of(read.bases)};
  const bool reverse = read.has(flag::kReverse);
  if (!read.has(flag::kPaired) || read.has(flag::kMateUnmapped | flag::kSupplementary) || read.mate_pos < 0 ||
      reverse == read.has(flag::kMateReverse)) {
    return all;
  }
  const i64 fragment = reverse ? -i64{read.template_length} : read.template_length;
  if (fragment <= 0 || fragment > 2 * i64{all.end}) return all;
  // A mate that lies wholly behind the read faces away from it, and says nothing about an adapter.
  const Range kept = reverse ? Range{offset_at(read, read.mate_pos), all.end}
                             : Range{0, offset_at(read, read.pos + read.template_length)};
  return kept.empty() ? all : kept;
}

/// Counts the mismatches of a soft clip, laid along the reference without gaps. It stops at `enough`.
PLAIT_HD inline int clip_mismatches(const Read& read, const CigarSegment& clip, RefView ref, int enough) {
  if (clip.positions().within(ref.range()).length() != clip.length) return enough;
  int mismatches = 0;
  for (int i = 0; i < clip.length && mismatches < enough; ++i)
    mismatches += read.bases[clip.offset + i] != ref[clip.pos + i] ? 1 : 0;
  return mismatches;
}

/// Whether a soft clip matches the reference. No aligner clips such bases, so a tool such as `samtools ampliconclip`
/// marked them as a primer. The exception is a low-quality 3' end, which was clipped for its quality.
PLAIT_HD inline bool is_primer(const Read& read, const CigarSegment& clip, RefView ref) {
  constexpr int kLeastMeanQuality = 20;
  constexpr int kBasesPerMismatch = 8;
  const int too_many = (clip.length / kBasesPerMismatch) + 1;
  if (clip_mismatches(read, clip, ref, too_many) >= too_many) return false;
  if ((clip.offset == 0) != read.has(flag::kReverse)) return true;
  int qualities = 0;
  for (int i = 0; i < clip.length; ++i) qualities += read.quals[clip.offset + i];
  return qualities >= kLeastMeanQuality * clip.length;
}

/// The offsets between the read's clipped primers.
PLAIT_HD inline Range without_primers(const Read& read, RefView ref) {
  Range kept{0, size_of(read.bases)};
  if (read.cigar.size() == 1) return kept;
  each_cigar_segment(read, [&](const CigarSegment& piece) {
    if (piece.kind != CigarKind::kClipped || !is_primer(read, piece, ref)) return;
    kept = kept.within(piece.offset == 0 ? Range{piece.length, kept.end} : Range{0, piece.offset});
  });
  return kept;
}

inline constexpr u8 kUninformativeQuality = 2;

PLAIT_HD inline Range kept_offsets(const Read& read, bool soft_clips = true) {
  Range kept = without_adapter(read);
  if (!soft_clips) {
    each_cigar_segment(read, [&](const CigarSegment& piece) {
      if (piece.kind != CigarKind::kClipped) return;
      kept = kept.within(piece.offset == 0 ? Range{piece.length, kept.end} : Range{0, piece.offset});
    });
  }
  while (!kept.empty() && read.quals[kept.begin] < kMinEndQuality) ++kept.begin;
  while (!kept.empty() && read.quals[kept.end - 1] < kMinEndQuality) --kept.end;
  return kept;
}

/// Replaces each kSameAsReference in `bases`, which are the read's own.
PLAIT_HD inline void resolve_equal_signs(const Read& read, RefView ref, std::span<u8> bases) {
  each_cigar_segment(read, [&](const CigarSegment& piece) {
    for (int offset = piece.offset; offset < piece.offsets().end; ++offset) {
      if (bases[offset] != kSameAsReference) continue;
      const int pos = piece.pos + offset - piece.offset;
      bases[offset] = piece.is_placed() && ref.range().contains(pos) ? ref[pos] : kN;
    }
  });
}

/// The kept offsets that lie in `span`.
PLAIT_HD inline Range offsets_in(const Read& read, Range span) {
  return Range{offset_at(read, span.begin), offset_at(read, span.end)}.within(read.kept);
}

}  // namespace plait::reads
