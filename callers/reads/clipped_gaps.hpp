#pragma once
// Finds the indel behind a soft clip (docs/model.md, "Reads"). An aligner clips a read where a gap would cost more than
// the bases beyond it gain: near the read's end, or at a long gap. Those bases then match the reference nearby.

#include "callers/reads/cigar.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::reads {

class ClipSearch {
 public:
  PLAIT_HD ClipSearch(const Read& read, const CigarSegment& clip, RefView ref)
      : read_(&read), ref_(ref), outward_(clip.offset == 0 ? -1 : 1) {
    const Range offsets = clip.offsets().within(read.kept);
    length_ = offsets.length();
    edge_ = outward_ < 0 ? clip.positions().end : clip.pos;
    edge_offset_ = outward_ < 0 ? clip.length : clip.offset;
    tip_ = outward_ < 0 ? offsets.begin : offsets.end - 1;
    tip_pos_ = clip.pos + (tip_ - clip.offset);
    if (!read.kept.contains(outward_ < 0 ? edge_offset_ : edge_offset_ - 1)) length_ = 0;
  }

  /// Finds the shortest gap after which the clip matches, in contig positions and not left-aligned. False if none.
  PLAIT_HD bool find(Event& gap) const {
    if (length_ < kShortestClip) return false;
    // The clip's outermost bases are looked up along the reference, and each hit is then checked in full.
    const int anchor = min_of(length_, kAnchor);
    const int first = outward_ < 0 ? tip_ : tip_ + 1 - anchor;
    u32 anchor_word = 0;
    for (int offset = first; offset < first + anchor; ++offset) {
      if (read_->quals[offset] < kMinAnchorQuality || read_->bases[offset] == kN) return false;
      anchor_word = (anchor_word << 3) | read_->bases[offset];
    }
    const int ungapped_pos = tip_pos_ + (first - tip_);
    const Range searched = Range{ungapped_pos, ungapped_pos + anchor}.padded(kMaxIndelLength).within(ref_.range());
    int best = 0;
    u32 ref_word = ~0U;
    for (int pos = searched.begin; pos < searched.end; ++pos) {
      ref_word = (ref_word << 3) | ref_[pos];
      if ((ref_word & ((1U << (3 * anchor)) - 1)) != anchor_word) continue;
      const int deleted = outward_ * (pos + 1 - anchor - ungapped_pos);
      if (deleted != 0 && (best == 0 || size(deleted) < size(best)) && fits(deleted)) best = deleted;
    }
    return best != 0 && gap_event(best, gap);
  }

 private:
  static constexpr int kShortestClip = 3;
  static constexpr int kAnchor = 5;
  static constexpr int kMinAnchorQuality = 13;
  static constexpr int kMatchesPerMismatch = 12;
  /// A match after a gap must be this many times rarer than a chance match after any gap of at most that length.
  static constexpr int kOddsAgainstChance = 256;
  /// A match of this many bases is rare enough even for the longest gap.
  static constexpr int kConclusive = 8;
  static_assert((1 << (2 * kConclusive)) >= kOddsAgainstChance * kMaxIndelLength);

  PLAIT_HD static int size(int deleted) { return max_of(deleted, -deleted); }

  /// Counts the bases, from the tip inward, that match the reference beyond a gap. `deleted` is negative for
  /// insertions.
  [[nodiscard]] PLAIT_HD int fitting_bases(int deleted) const {
    int bases = 0;
    for (int mismatches = 0; bases < max_of(length_, kConclusive); ++bases) {
      const int offset = tip_ - (outward_ * bases);
      const int pos = tip_pos_ + (outward_ * (deleted - bases));
      if (!read_->kept.contains(offset) || !ref_.range().contains(pos)) break;
      if (read_->bases[offset] != ref_[pos] && ++mismatches * kMatchesPerMismatch > bases) break;
    }
    return bases;
  }

  /// All of the clip must fit, or all that lies beyond the inserted bases.
  [[nodiscard]] PLAIT_HD bool fits(int deleted) const {
    const int bases = fitting_bases(deleted);
    return bases >= length_ + min_of(deleted, 0) &&
           (1 << (2 * min_of(bases, kConclusive))) >= kOddsAgainstChance * size(deleted);
  }

  PLAIT_HD bool gap_event(int deleted, Event& gap) const {
    const int length = size(deleted);
    if (deleted > 0) {
      gap = Event::deletion(outward_ < 0 ? edge_ - length : edge_, length);
      return ref_.range().contains(gap.pos) && ref_.range().contains(gap.end());
    }
    // A tandem duplication takes its bases from the reference, since the read may end inside it.
    const bool is_duplication = fitting_bases(deleted) >= length_;
    const Bases source = is_duplication ? ref_.bases : read_->bases;
    const int edge = is_duplication ? edge_ - ref_.origin : edge_offset_;
    const int first = (outward_ < 0) == is_duplication ? edge : edge - length;
    if (first < 0 || first + length > size_of(source)) return false;
    for (int i = first; i < first + length; ++i) {
      if (source[i] == kN) return false;
    }
    gap = Event::insertion(edge_, length, [&](int i) { return source[first + i]; });
    return ref_.range().contains(edge_);
  }

  const Read* read_;
  RefView ref_;
  int outward_;      ///< from the alignment to the clip: 1 at the read's right end, -1 at its left
  int length_;       ///< the clipped bases that are kept
  int edge_;         ///< where the alignment ends or begins
  int edge_offset_;  ///< the same in the read
  int tip_;          ///< the offset of the outermost kept base
  int tip_pos_;      ///< where that would lie without a gap
};

}  // namespace plait::reads
