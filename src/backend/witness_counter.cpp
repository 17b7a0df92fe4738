#include "src/backend/witness_counter.hpp"

#include <cmath>

#include "callers/repeats.hpp"
#include "src/reads/differences.hpp"

namespace plait {
namespace {

/// An aligner hides an indel that is nearer than this to a read's end, or to the end of the repeat that it lies in.
constexpr int kMargin = 5;
constexpr int kMaxPeriod = 64;
/// Phred odds that a gap or a clip is no error, and what a base's quality gains because an error has three outcomes.
constexpr int kGapWeight = 20;
constexpr int kOneOfThree = 5;
constexpr int kMaxWeight = 45;

/// Where the mate takes over, if it starts within the read: what both cover is one observation.
int mate_start(const Read& read, Range aligned) {
  const bool has_mate = read.has(flag::kPaired) && !read.has(flag::kMateUnmapped | flag::kSupplementary);
  const bool follows = read.mate_pos > read.pos || (read.mate_pos == read.pos && !read.has(flag::kFirstOfPair));
  return has_mate && follows ? std::min(read.mate_pos, aligned.end) : aligned.end;
}

/// Whether eight bases are the reference's, all of kMinMismatchQuality or more.
bool are_plain(const u8* bases, const u8* quals, const u8* ref) {
  constexpr u64 kOnes = 0x0101010101010101;
  std::array<u64, 3> words{};
  std::memcpy(words.data(), bases, sizeof(u64));
  std::memcpy(&words[1], quals, sizeof(u64));
  std::memcpy(&words[2], ref, sizeof(u64));
  const u64 poor = (words[1] - (kOnes * kMinMismatchQuality)) & ~words[1] & (kOnes * 0x80);
  return ((words[0] ^ words[2]) | (words[2] & (kOnes * kN)) | poor) == 0;
}

}  // namespace

WitnessCounter::WitnessCounter(double contamination)
    : max_weight_(static_cast<int>(
          std::lround(std::min<double>(kMaxWeight, -10 * std::log10(std::max(1e-9, contamination / 2)))))) {}

std::span<const Witnesses> WitnessCounter::count(const ReadSet& reads, Extent own_reads, RefView ref, int sample,
                                                 Range range) {
  range_ = range;
  steps_.assign(range.length() + 1, {});
  if (own_reads.count == 0) return std::span(steps_).first(range.length());
  find_repeats(ref);
  for (u32 index = own_reads.first; index < own_reads.end(); ++index) {
    if (!reads.reaches()[index].padded(kMaxRepeatLength + 1).overlaps(range)) continue;
    if (const Read read = reads[index]; read.sample == sample) observe(read, ref);
  }
  Witnesses sum;
  for (Witnesses& step : steps_) {
    sum = {sum.depth + step.depth, sum.agree + step.agree, sum.against + step.against, sum.weight + step.weight};
    step = sum;
    // A mismatch may lie on the anchor of a gap, and both took the read's voice.
    step.agree = std::max(0, step.agree);
  }
  return std::span(steps_).first(range.length());
}

void WitnessCounter::find_repeats(RefView ref) {
  repeats_.assign(ref.bases.size(), {});
  const auto mark = [&](Range repeat, int /*period*/) {
    for (int pos = repeat.begin; pos < repeat.end; ++pos) {
      RepeatReach& reach = repeats_[pos];
      reach.back = std::max<int>(reach.back, std::min(pos - repeat.begin, kMaxReadSpan));
      reach.forth = std::max<int>(reach.forth, std::min(repeat.end - pos, kMaxReadSpan));
    }
  };
  each_repeat(ref.bases, mark, kMaxPeriod);
}

int WitnessCounter::sure_from(int begin, RefView ref) const {
  const int first = begin + kMargin;
  if (begin == 0) return 0;
  return ref.range().contains(first) ? first + repeats_[first - ref.origin].forth : first;
}

// An indel in a repeat is written at the base before it.
int WitnessCounter::sure_until(int end, RefView ref) const {
  const int last = end - kMargin;
  if (end >= ref.range().end) return end;
  if (!ref.range().contains(last)) return last;
  const RepeatReach reach = repeats_[last - ref.origin];
  return reach.forth == 0 ? last : last - reach.back - 1;
}

void WitnessCounter::observe(const Read& read, RefView ref) {
  const Range aligned = positions_of(read, read.kept, false).within(ref.range());
  if (aligned.empty()) return;
  const Range own{aligned.begin, mate_start(read, aligned)};
  const Range spanned{sure_from(aligned.begin, ref), sure_until(aligned.end, ref)};
  Range sure = read.mapq < kTrustedMappingQuality ? Range{} : spanned;
  if (own.end < aligned.end) sure.end = std::min(sure.end, sure_from(own.end, ref));
  add(own, &Witnesses::depth, 1);
  add(sure, &Witnesses::agree, 1);

  const int gap_weight = std::min<int>(read.mapq, kGapWeight);
  const auto contradict = [&](Range range) {
    add(range.within(sure), &Witnesses::agree, -1);
    add_against(range.within({range.begin, std::max(own.end, sure.end)}), gap_weight);
  };
  each_block(read, [&](const Block& block) {
    if (block.kind == BlockKind::kAligned) {
      observe_bases(read, block, ref, own, sure);
    } else if (block.kind != BlockKind::kClipped) {
      Event gap;
      const int anchor = event_of_gap(read, block, ref, gap) ? gap.anchor() : block.pos - 1;
      contradict({anchor, anchor + 1});
      contradict(block.positions());
    } else if (is_trusted_clip(read, block)) {
      // What caused the clip lies anywhere in the part that the alignment is not sure of.
      const Range doubt =
          block.offset == 0 ? Range{aligned.begin - 1, spanned.begin} : Range{spanned.end, aligned.end + 1};
      add_against(doubt.within(aligned.padded(1)), gap_weight);
    }
  });
}

void WitnessCounter::observe_bases(const Read& read, const Block& block, RefView ref, Range own, Range sure) {
  constexpr int kWord = sizeof(u64);
  const int to_offset = block.offset - block.pos;
  const Range positions = block.positions()
                              .within(read.kept.shifted(-to_offset))
                              .within(range_)
                              .within({own.begin, std::max(own.end, sure.end)})
                              .within(ref.range());
  for (int pos = positions.begin; pos < positions.end;) {
    const int stop = std::min(pos + kWord, positions.end);
    if (stop - pos == kWord &&
        are_plain(&read.bases[pos + to_offset], &read.quals[pos + to_offset], &ref.bases[pos - ref.origin]))
      pos = stop;
    for (; pos < stop; ++pos) {
      const u8 base = read.bases[pos + to_offset];
      const int quality = read.quals[pos + to_offset];
      const bool tells = quality >= kMinMismatchQuality && base != kN && ref[pos] != kN;
      if (tells && base == ref[pos]) continue;
      if (sure.contains(pos)) add({pos, pos + 1}, &Witnesses::agree, -1);
      if (tells && own.contains(pos)) add_against({pos, pos + 1}, std::min<int>(quality + kOneOfThree, read.mapq));
    }
  }
}

void WitnessCounter::add(Range range, int Witnesses::* field, int amount) {
  range = range.within(range_).shifted(-range_.begin);
  if (range.empty()) return;
  steps_[range.begin].*field += amount;
  steps_[range.end].*field -= amount;
}

void WitnessCounter::add_against(Range range, int phred) {
  add(range, &Witnesses::against, 1);
  add(range, &Witnesses::weight, std::min(phred, max_weight_));
}

}  // namespace plait
