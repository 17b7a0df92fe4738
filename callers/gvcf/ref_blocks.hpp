#pragma once
// Cuts pieces of a gVCF into blocks, where the counts lie: there are several positions for each block.

#include "callers/device/tile_stages.hpp"

namespace plait {

/// `seen` starts at the first piece. Like it, the result is in the executor's scratch memory.
template <class Executor>
std::span<const ReferenceBlock> find_blocks(Executor& executor, std::span<const Witnesses> seen,
                                            const BlockRequest& request) {
  using OwnTeam = Executor::Team;
  const std::span<const BlockPiece> pieces = executor.lend(request.pieces);
  const BandOfQuality* bands = executor.lend(std::span(&request.bands, 1)).data();
  const int origin = request.pieces.front().range.begin;
  const bool each_base = request.each_base;
  ReferenceBlock* spread = executor.template scratch<ReferenceBlock>(seen.size()).data();
  const std::span<u32> firsts = executor.template scratch<u32>(pieces.size() + 1);
  executor.each(pieces.size(), [=] PLAIT_STEP(u32 index) {
    const BlockPiece piece = pieces[index];
    const Range own = piece.range.shifted(-origin);
    u32 count = 0;
    for (int pos = own.begin; pos < own.end;) {
      const ReferenceBlock block =
          first_block(seen.subspan(pos, each_base ? 1 : own.end - pos), piece.one_copy, *bands);
      spread[own.begin + count++] = block;
      pos += block.length;
    }
    firsts[index] = count;
  });
  const std::span<ReferenceBlock> blocks = executor.template scratch<ReferenceBlock>(scan_to_total(executor, firsts));
  executor.each_team(pieces.size(), [=] PLAIT_STEP(u32 index, OwnTeam team) {
    const ReferenceBlock* own = spread + (pieces[index].range.begin - origin);
    team.each({0, static_cast<int>(firsts[index + 1] - firsts[index])},
              [&](int i) { blocks[firsts[index] + i] = own[i]; });
  });
  return blocks;
}

}  // namespace plait
