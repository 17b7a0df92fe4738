#pragma once
// An aligner soft-clips a long read at an indel near its end. In an amplicon all reads with the indel end there, so the
// clip is the only sign of it. This finds the gap behind such a clip.

#include "callers/reads/cigar.hpp"

namespace plait::reads {

/// Outwards from an alignment's end: a gap, and then bases that match. There is none unless some do.
struct Bridge {
  int inserted = 0;
  int deleted = 0;
  int aligned = 0;
};

/// It must fit in the reference that is loaded beyond the reads.
inline constexpr int kLongestBridge = 1800;

/// Counts the offsets up to `last` where `text(offset + i)` is `probe(i)` for all of kLength bases but one.
struct ProbeSearch {
  static constexpr int kLength = 20;

  int hits = 0;
  int offset = 0;  ///< of the last hit

  template <class Probe, class Text>
  PLAIT_HD ProbeSearch(Probe probe, Text text, int last) {
    constexpr u64 kLowBits = 0x55'5555'5555;
    u64 wanted = 0;
    u64 seen = 0;
    for (int i = 0; i < kLength; ++i) wanted = (wanted << 2) | (probe(i) & 3);
    for (int end = 0; end < last + kLength && hits < 2; ++end) {
      seen = (seen << 2) | (text(end) & 3);
      const u64 differences = ((seen ^ wanted) | ((seen ^ wanted) >> 1)) & kLowBits;
      if ((differences & (differences - 1)) != 0 || end + 1 < kLength) continue;
      ++hits;
      offset = end + 1 - kLength;
    }
  }
};

/// `clip(i)` and `ref(i)` give the bases outwards from the alignment's end. The clip must match in one way only.
template <class Clip, class Ref>
PLAIT_HD Bridge bridge_clip(Clip clip, int clip_length, Ref ref, int ref_length) {
  /// A longer clip has its own alignment if it matches anywhere.
  constexpr int kLongestClip = 1000;
  constexpr int kMostAligned = 100;
  constexpr int kMismatchCost = 3;
  if (min_of(clip_length, ref_length) < ProbeSearch::kLength || clip_length > kLongestClip) return {};
  const ProbeSearch deletion(clip, ref, min_of(kLongestBridge, ref_length - ProbeSearch::kLength));
  const ProbeSearch insertion(ref, clip, clip_length - ProbeSearch::kLength);
  if (deletion.hits + insertion.hits != 1) return {};
  Bridge bridge{insertion.offset, deletion.offset};
  const int most = min_of(kMostAligned, min_of(clip_length - bridge.inserted, ref_length - bridge.deleted));
  for (int length = 1, score = 0, best = 0; length <= most; ++length) {
    score += clip(bridge.inserted + length - 1) == ref(bridge.deleted + length - 1) ? 1 : -kMismatchCost;
    if (score > best) bridge.aligned = length;
    best = max_of(best, score);
  }
  return bridge.aligned > 0 ? bridge : Bridge();
}

/// The bridges at the two ends of a read.
struct Bridges {
  Bridge before;
  Bridge after;
};

/// `base_at(offset)` gives the read's bases, which it need not have. An end outside `loaded` gets none.
template <class BaseAt>
PLAIT_HD Bridges bridge_clips(Read read, BaseAt base_at, RefView ref, Range loaded) {
  Bridges bridges;
  read.bases = read.quals;
  each_cigar_segment(read, [&](const CigarSegment& clip) {
    const int edge = clip.offset == 0 ? clip.positions().end : clip.pos;
    if (clip.kind != CigarKind::kClipped || !loaded.within(ref.range()).contains(edge)) return;
    const int step = clip.offset == 0 ? -1 : 1;
    const int first_offset = step < 0 ? clip.length - 1 : clip.offset;
    const int first_pos = step < 0 ? edge - 1 : edge;
    (step < 0 ? bridges.before : bridges.after) = bridge_clip(
        [&](int i) { return base_at(first_offset + (step * i)); }, clip.length,
        [&](int i) { return ref[first_pos + (step * i)]; }, step < 0 ? edge - ref.origin : ref.range().end - edge);
  });
  return bridges;
}

}  // namespace plait::reads
