#pragma once
// Cuts the spans of a gVCF into reference blocks. It runs on the device, since blocks are fewer to download than
// counts.

#include "callers/gvcf/ref_confidence.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::gvcf {

/// A lane finds the blocks that start in one piece of a span.
struct BlockFinder {
  static constexpr int kPieceLength = 64;

  std::span<const RefBlockSpan> spans;
  std::span<const u32> first_pieces;  ///< by span, and then the total
  const BandOfGq* bands;
  bool each_base;
  std::span<const RefConfidenceCounts> counts;
  int origin;  ///< of `counts`

  /// Writes them to `room`, and returns their number.
  PLAIT_HD u32 find(u32 piece, RefBlock* room) const {
    const u32 index = partition_point(whole(spans), [&](u32 i) { return first_pieces[i + 1] <= piece; });
    const AltCopiesCost one_copy = spans[index].one_copy;
    const Range span = spans[index].range.shifted(-origin);
    int pos = span.begin + (static_cast<int>(piece - first_pieces[index]) * kPieceLength);
    const int end = min_of(pos + kPieceLength, span.end);
    if (pos > span.begin && !each_base)
      pos += first_ref_block(counts.subspan(pos - 1, end - pos + 1), one_copy, *bands).length - 1;
    u32 count = 0;
    for (; pos < end; pos += room[count++].length)
      room[count] = first_ref_block(counts.subspan(pos, each_base ? 1 : span.end - pos), one_copy, *bands);
    return count;
  }
};

/// `counts` starts at the first span. It is in the executor's memory, and the result is kept.
template <StepExecutor Executor>
std::span<const RefBlock> find_ref_blocks(Executor& executor, std::span<const RefConfidenceCounts> counts,
                                          const RefBlockRequest& request) {
  using StepTeam = Executor::Team;
  constexpr int kPieceLength = BlockFinder::kPieceLength;
  std::vector<u32> first_pieces = {0};
  for (const RefBlockSpan& span : request.spans)
    first_pieces.push_back(first_pieces.back() + ((span.range.length() + kPieceLength - 1) / kPieceLength));
  const std::size_t pieces = first_pieces.back();
  const BlockFinder finder{executor.upload_scratch(request.spans),
                           executor.upload_scratch(std::span(first_pieces)),
                           executor.upload_scratch(std::span(&request.bands, 1)).data(),
                           request.each_base,
                           counts,
                           request.spans.front().range.begin};
  RefBlock* spread = executor.template scratch<RefBlock>(pieces * kPieceLength).data();
  const std::span<u32> firsts = executor.template scratch<u32>(pieces + 1);
  executor.each(pieces, [=] PLAIT_STEP(u32 piece) {
    firsts[piece] = finder.find(piece, spread + (std::size_t{piece} * kPieceLength));
  });
  const std::span<RefBlock> blocks = executor.template keep<RefBlock>(scan_to_total(executor, firsts));
  executor.each_team(pieces, [=] PLAIT_STEP(u32 piece, StepTeam team) {
    const RefBlock* part = spread + (std::size_t{piece} * kPieceLength);
    team.each({0, static_cast<int>(firsts[piece + 1] - firsts[piece])},
              [&](int i) { blocks[firsts[piece] + i] = part[i]; });
  });
  return blocks;
}

}  // namespace plait::gvcf
