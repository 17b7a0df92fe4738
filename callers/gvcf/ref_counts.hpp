#pragma once
// Counts the fragments that support and contradict the reference at each position (docs/model.md, "Reference
// confidence"). Reads add their ranges to a difference array, and one prefix sum turns that into the counts.

#include "callers/gvcf/ref_confidence.hpp"
#include "callers/reads/differences.hpp"
#include "callers/reads/mates.hpp"
#include "callers/reads/tile_reads.hpp"
#include "callers/stages/long_read_gaps.hpp"
#include "plait/detail/base/phred.hpp"
#include "plait/detail/types/repeats.hpp"

namespace plait::gvcf {

/// An aligner hides an indel that is nearer than this to a read's end, or to the end of the repeat that it lies in.
inline constexpr int kIndelMargin = 5;
inline constexpr int kMaxCountedPeriod = 64;
inline constexpr int kGapWeight = 20;  ///< the Phred odds that a gap or a soft clip is not an error
inline constexpr int kMaxWeight = 45;
/// A matching base of this quality is right nine times in ten.
inline constexpr int kMinAgreeingQuality = 10;

/// How many bases the repeats over a position extend in each direction.
struct RepeatReach {
  int back;
  int ahead;  ///< 0 outside repeats
};

/// Whether eight bases all match the reference, are not N, and have at least kMinAgreeingQuality.
PLAIT_HD inline bool all_match(u64 bases, u64 quals, u64 ref) {
  constexpr u64 kOnes = 0x0101010101010101;
  const u64 poor = (quals - (kOnes * kMinAgreeingQuality)) & ~quals & (kOnes * 0x80);
  return ((bases ^ ref) | (ref & (kOnes * kN)) | poor) == 0;
}

/// Adds reads to the counts, as differences from the position before.
struct RefConfidenceCounter {
  RefView ref;
  const RepeatReach* repeats;  ///< along `ref`
  Range range;
  RefConfidenceCounts* steps;  ///< along `range`, and one more
  int max_weight;
  stages::LibraryErrors errors;  ///< needed only for long reads

  /// These two bound the half-open range in which an alignment from `begin` to `end` rules out an indel.
  [[nodiscard]] PLAIT_HD int sure_from(int begin) const {
    const int first = begin + kIndelMargin;
    if (begin == 0) return 0;
    return ref.range().contains(first) ? first + repeats[first - ref.origin].ahead : first;
  }

  // An indel in a repeat is written at the base before it.
  [[nodiscard]] PLAIT_HD int sure_until(int end) const {
    const int last = end - kIndelMargin;
    if (end >= ref.range().end) return end;
    if (!ref.range().contains(last)) return last;
    const RepeatReach reach = repeats[last - ref.origin];
    return reach.ahead == 0 ? last : last - reach.back - 1;
  }

  PLAIT_HD void observe(const Read& read) const {
    const Range aligned = reads::positions_of(read, read.kept, false).within(ref.range());
    if (aligned.empty()) return;
    const Range counted{aligned.begin, reads::mate_start(read, aligned)};
    const Range spanned{read.continues ? ref.origin : sure_from(aligned.begin),
                        sure_until(read.is_long ? read.unbroken_end : aligned.end)};
    Range sure = read.mapq < kTrustedMappingQuality ? Range{} : spanned;
    if (counted.end < aligned.end) sure.end = min_of(sure.end, sure_from(counted.end));
    add(counted, &RefConfidenceCounts::depth, 1);
    add(read.is_long ? sure.within(aligned) : sure, &RefConfidenceCounts::agree, 1);

    const int gap_weight = min_of<int>(read.mapq, kGapWeight);
    const auto contradict = [&](Range part, int weight) {
      add(part.within(sure), &RefConfidenceCounts::agree, -1);
      add_against(part.within({part.begin, max_of(counted.end, sure.end)}), weight);
    };
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
      if (piece.kind == reads::CigarKind::kAligned) {
        observe_bases(read, piece, counted, sure);
      } else if (piece.kind != reads::CigarKind::kClipped) {
        Event gap;
        const bool is_callable = reads::event_of_gap(read, piece, ref, gap);
        const int anchor = is_callable ? gap.anchor() : piece.pos - 1;
        const int weight = read.is_long && is_callable
                               ? clamp_to(errors.gap_phred(read.library, gap, ref), 0, gap_weight)
                               : gap_weight;
        contradict({anchor, anchor + 1}, weight);
        contradict(piece.positions(), weight);
      } else if (reads::is_trusted_clip(read, piece)) {
        // The cause of the soft clip may lie anywhere that the alignment cannot rule out an indel.
        const Range doubt =
            piece.offset == 0 ? Range{aligned.begin - 1, spanned.begin} : Range{spanned.end, aligned.end + 1};
        add_against(doubt.within(aligned.padded(1)), gap_weight);
      }
    });
  }

  /// The break may lie anywhere that the alignments on its two sides cannot rule out an indel.
  PLAIT_HD void observe(const reads::Break& own) const {
    add_against(own.span.hull({sure_until(own.span.begin + 1), sure_from(own.span.end)}),
                min_of<int>(own.mapq, kGapWeight));
  }

  PLAIT_HD void observe_bases(const Read& read, const reads::CigarSegment& piece, Range counted, Range sure) const {
    constexpr int kWord = sizeof(u64);
    const int to_offset = piece.offset - piece.pos;
    const Range positions = piece.positions()
                                .within(read.kept.shifted(-to_offset))
                                .within(range)
                                .within({counted.begin, max_of(counted.end, sure.end)})
                                .within(ref.range());
    for (int pos = positions.begin; pos < positions.end;) {
      const int stop = min_of(pos + kWord, positions.end);
      if (stop - pos == kWord &&
          all_match(load_word(&read.bases[pos + to_offset]), load_word(&read.quals[pos + to_offset]),
                    load_word(&ref.bases[pos - ref.origin])))
        pos = stop;
      for (; pos < stop; ++pos) {
        const u8 base = read.bases[pos + to_offset];
        const int quality = read.quals[pos + to_offset];
        const bool is_mismatch = quality >= reads::kMinMismatchQuality && base != kN && ref[pos] != kN;
        if (base == ref[pos] && base != kN && quality >= kMinAgreeingQuality) continue;
        if (sure.contains(pos)) add({pos, pos + 1}, &RefConfidenceCounts::agree, -1);
        if (is_mismatch && counted.contains(pos))
          add_against({pos, pos + 1}, min_of<int>(quality + kOneOfThree, read.mapq));
      }
    }
  }

  PLAIT_HD void add(Range part, int RefConfidenceCounts::* field, int amount) const {
    part = part.within(range).shifted(-range.begin);
    if (part.empty()) return;
    atomic_add(steps[part.begin].*field, amount);
    atomic_add(steps[part.end].*field, -amount);
  }

  PLAIT_HD void add_against(Range part, int phred) const {
    add(part, &RefConfidenceCounts::against, 1);
    add(part, &RefConfidenceCounts::weight, min_of(phred, max_weight));
  }
};

/// The result is kept, and has an element for each base of the tile's reference.
template <StepExecutor Executor>
std::span<const RepeatReach> find_repeats(Executor& executor, const reads::TileReads& tile) {
  constexpr int kStripe = 128;
  const std::span<RepeatReach> repeats = executor.zero(executor.template keep<RepeatReach>(tile.ref.size()));
  const u32 stripes = (tile.ref.size() + kStripe - 1) / kStripe;
  executor.each(std::size_t{stripes} * kMaxCountedPeriod, [=] PLAIT_STEP(u32 index) {
    const int begin = static_cast<int>(index % stripes) * kStripe;
    const auto segments = tile.segments;
    for (u32 segment =
             partition_point(whole(segments), [&](u32 i) { return segments[i].ref.end() <= static_cast<u32>(begin); });
         segment < segments.size() && segments[segment].ref.first < static_cast<u32>(begin + kStripe); ++segment) {
      const Extent ref = segments[segment].ref;
      const Range starts =
          Range{begin, begin + kStripe}.shifted(-static_cast<int>(ref.first)).within({0, static_cast<int>(ref.count)});
      each_repeat_of(1 + static_cast<int>(index / stripes), ref.of(tile.ref), starts,
                     [&](Range repeat, int /*period*/) {
                       for (int pos = repeat.begin; pos < repeat.end; ++pos) {
                         atomic_raise(repeats[ref.first + pos].back, min_of(pos - repeat.begin, kMaxReadSpan));
                         atomic_raise(repeats[ref.first + pos].ahead, min_of(repeat.end - pos, kMaxReadSpan));
                       }
                     });
    }
  });
  return repeats;
}

/// `segment` is the host's copy of the request's. The result is in scratch memory.
template <StepExecutor Executor>
std::span<const RefConfidenceCounts> count_ref_positions(Executor& executor, const reads::TileReads& tile,
                                                         std::span<const RepeatReach> repeats,
                                                         reads::LoadedSegment segment, RefCountRequest request,
                                                         const stages::LibraryErrors& errors = {}) {
  const std::span<RefConfidenceCounts> steps =
      executor.zero(executor.template scratch<RefConfidenceCounts>(request.range.length() + 1));
  // In a contaminated sample, any read that contradicts the reference may be the contaminant's.
  const int most = phred_of(std::max(1e-9, request.contamination / 2));
  const RefConfidenceCounter counter{{segment.ref.of(tile.ref), segment.origin},
                                     repeats.data() + segment.ref.first,
                                     request.range,
                                     steps.data(),
                                     std::min(kMaxWeight, most),
                                     errors};
  executor.each(segment.reads.count, [=] PLAIT_STEP(u32 index) {
    const reads::ReadHead& head = tile.heads[segment.reads.first + index];
    if (head.reach.padded(kMaxRepeatLength + 1).overlaps(request.range)) counter.observe(tile.read_of(head));
  });
  executor.each(tile.breaks.size(), [=] PLAIT_STEP(u32 index) {
    const reads::Break own = tile.breaks[index];
    if (own.segment == request.segment && own.sample == tile.sample) counter.observe(own);
  });
  executor.scan(steps);
  // A read with a mismatch on the anchor of a gap was subtracted twice.
  executor.each(steps.size(), [=] PLAIT_STEP(u32 index) { steps[index].agree = max_of(0, steps[index].agree); });
  return steps.subspan(1);
}

}  // namespace plait::gvcf
