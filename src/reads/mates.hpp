#pragma once
// Mates come from one molecule, so what they both cover is one observation.

#include "src/reads/clipping.hpp"

namespace plait {

PLAIT_HD inline bool are_mates(const Read& a, const Read& b) {
  return a.name_hash == b.name_hash && a.sample == b.sample && a.has(flag::kPaired) && b.has(flag::kPaired) &&
         !a.has(flag::kSupplementary) && !b.has(flag::kSupplementary) &&
         a.has(flag::kFirstOfPair) != b.has(flag::kFirstOfPair);
}

/// What is left of `mate` when `lead` speaks for the positions that they share: the longer side that sticks out.
PLAIT_HD inline Range beyond(Range mate, Range lead) {
  const Range left{mate.begin, min_of(mate.end, lead.begin)};
  const Range right{max_of(mate.begin, lead.end), mate.end};
  return left.length() > right.length() ? left : right;
}

/// Lets a mate correct the qualities of `lead`'s bases at `offsets`: agreement keeps the better of the two, and
/// disagreement their difference. Reads with gaps are left alone, since the two may be aligned differently.
PLAIT_HD inline void consult_mate(const Read& lead, Range offsets, const Read& mate, std::span<u8> quals) {
  const auto only_aligned_block = [](const Read& read) {
    Block aligned;
    int count = 0;
    each_block(read, [&](const Block& block) {
      if (block.kind != BlockKind::kAligned) return;
      aligned = block;
      ++count;
    });
    return count == 1 ? aligned : Block{};
  };
  const Block own = only_aligned_block(lead);
  const Block other = only_aligned_block(mate);
  const int to_mate = (own.pos - own.offset) - (other.pos - other.offset);
  const Range shared = offsets.within(own.offsets()).within(other.offsets().within(mate.kept).shifted(-to_mate));
  for (int offset = shared.begin; offset < shared.end; ++offset) {
    u8& quality = quals[offset - offsets.begin];
    const u8 mate_quality = mate.quals[offset + to_mate];
    quality = lead.bases[offset] == mate.bases[offset + to_mate] ? max_of(quality, mate_quality)
                                                                 : max_of(int{kWorthless}, quality - mate_quality);
  }
}

}  // namespace plait
