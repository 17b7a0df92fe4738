#pragma once
// Cuts pieces of a gVCF into blocks, where the counts lie: there are several positions for each block.

#include "callers/device/tile_stages.hpp"

namespace plait {

/// `seen` starts at the first piece. Like it, the result is in the executor's scratch memory.
template <class Executor>
std::span<const RefBlock> find_ref_blocks(Executor& executor, std::span<const RefConfidenceCounts> seen,
                                          const RefBlockRequest& request) {
  using OwnTeam = Executor::Team;
  const std::span<const RefBlockSpan> pieces = executor.upload_scratch(request.pieces);
  const BandOfGq* bands = executor.upload_scratch(std::span(&request.bands, 1)).data();
  const int origin = request.pieces.front().range.begin;
  const bool each_base = request.each_base;
  RefBlock* spread = executor.template scratch<RefBlock>(seen.size()).data();
  const std::span<u32> firsts = executor.template scratch<u32>(pieces.size() + 1);
  executor.each(pieces.size(), [=] PLAIT_STEP(u32 index) {
    const RefBlockSpan piece = pieces[index];
    const Range own = piece.range.shifted(-origin);
    u32 count = 0;
    for (int pos = own.begin; pos < own.end;) {
      const RefBlock block = first_ref_block(seen.subspan(pos, each_base ? 1 : own.end - pos), piece.one_copy, *bands);
      spread[own.begin + count++] = block;
      pos += block.length;
    }
    firsts[index] = count;
  });
  const std::span<RefBlock> blocks = executor.template scratch<RefBlock>(scan_to_total(executor, firsts));
  executor.each_team(pieces.size(), [=] PLAIT_STEP(u32 index, OwnTeam team) {
    const RefBlock* own = spread + (pieces[index].range.begin - origin);
    team.each({0, static_cast<int>(firsts[index + 1] - firsts[index])},
              [&](int i) { blocks[firsts[index] + i] = own[i]; });
  });
  return blocks;
}

}  // namespace plait
