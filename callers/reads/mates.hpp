#pragma once
// Mates come from one molecule, so their overlap counts as one observation.

#include "callers/reads/clipping.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::reads {

/// Takes the flags of two records with the same name and sample.
PLAIT_HD inline bool are_mates(u16 flags, u16 other_flags) {
  return (flags & other_flags & flag::kPaired) != 0 && ((flags | other_flags) & flag::kSupplementary) == 0 &&
         ((flags ^ other_flags) & flag::kFirstOfPair) != 0;
}

/// Where the mate starts if that is within the read, or else the read's end. The overlap is counted only once.
PLAIT_HD inline int mate_start(const Read& read, Range aligned) {
  const bool has_mate = read.has(flag::kPaired) && !read.has(flag::kMateUnmapped | flag::kSupplementary);
  const bool follows = read.mate_pos > read.pos || (read.mate_pos == read.pos && !read.has(flag::kFirstOfPair));
  return has_mate && follows ? min_of(read.mate_pos, aligned.end) : aligned.end;
}

/// The part of `mate` outside its overlap with `lead`. If it extends on both sides, the longer side is taken.
PLAIT_HD inline Range beyond(Range mate, Range lead) {
  const Range left{mate.begin, min_of(mate.end, lead.begin)};
  const Range right{max_of(mate.begin, lead.end), mate.end};
  return left.length() > right.length() ? left : right;
}

/// Lets a mate correct the qualities of `lead`'s bases at `offsets`: agreement keeps the better of the two, and
/// disagreement their difference. Reads with gaps are left alone, since the two may be aligned differently.
template <int kWidth = 1>
PLAIT_HD void merge_mate_qualities(const Read& lead, Range offsets, const Read& mate, std::span<u8> quals,
                                   Team<kWidth> team = {}) {
  const auto only_aligned_segment = [](const Read& read) {
    CigarSegment aligned;
    int count = 0;
    each_cigar_segment(read, [&](const CigarSegment& piece) {
      if (piece.kind != CigarKind::kAligned) return;
      aligned = piece;
      ++count;
    });
    return count == 1 ? aligned : CigarSegment{};
  };
  const CigarSegment lead_part = only_aligned_segment(lead);
  const CigarSegment mate_part = only_aligned_segment(mate);
  const int to_mate = (lead_part.pos - lead_part.offset) - (mate_part.pos - mate_part.offset);
  const Range shared =
      offsets.within(lead_part.offsets()).within(mate_part.offsets().within(mate.kept).shifted(-to_mate));
  const u8* bases = lead.bases.data() + offsets.begin;
  const u8* mate_bases = mate.bases.data();
  const u8* mate_quals = mate.quals.data();
  const int shift = offsets.begin + to_mate;
  team.each(shared.shifted(-offsets.begin), [=](int i) {
    const u8 quality = quals[i];
    const u8 mate_quality = mate_quals[i + shift];
    quals[i] = bases[i] == mate_bases[i + shift] ? max_of(quality, mate_quality)
                                                 : max_of(int{kUninformativeQuality}, quality - mate_quality);
  });
}

}  // namespace plait::reads
