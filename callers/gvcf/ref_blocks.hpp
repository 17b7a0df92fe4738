#pragma once
// Cuts the spans of a gVCF into reference blocks. It runs on the device, since blocks are fewer to download than
// counts.

#include "callers/gvcf/ref_confidence.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::gvcf {

/// `counts` starts at the first span. Both it and the result are in the executor's scratch memory.
template <StepExecutor Executor>
std::span<const RefBlock> find_ref_blocks(Executor& executor, std::span<const RefConfidenceCounts> seen,
                                          const RefBlockRequest& request) {
  using OwnTeam = Executor::Team;
  const std::span<const RefBlockSpan> spans = executor.upload_scratch(request.spans);
  const BandOfGq* bands = executor.upload_scratch(std::span(&request.bands, 1)).data();
  const int origin = request.spans.front().range.begin;
  const bool each_base = request.each_base;
  RefBlock* spread = executor.template scratch<RefBlock>(seen.size()).data();
  const std::span<u32> firsts = executor.template scratch<u32>(spans.size() + 1);
  executor.each(spans.size(), [=] PLAIT_STEP(u32 index) {
    const RefBlockSpan span = spans[index];
    const Range own = span.range.shifted(-origin);
    u32 count = 0;
    for (int pos = own.begin; pos < own.end;) {
      const RefBlock block = first_ref_block(seen.subspan(pos, each_base ? 1 : own.end - pos), span.one_copy, *bands);
      spread[own.begin + count++] = block;
      pos += block.length;
    }
    firsts[index] = count;
  });
  const std::span<RefBlock> blocks = executor.template scratch<RefBlock>(scan_to_total(executor, firsts));
  executor.each_team(spans.size(), [=] PLAIT_STEP(u32 index, OwnTeam team) {
    const RefBlock* own = spread + (spans[index].range.begin - origin);
    team.each({0, static_cast<int>(firsts[index + 1] - firsts[index])},
              [&](int i) { blocks[firsts[index] + i] = own[i]; });
  });
  return blocks;
}

}  // namespace plait::gvcf
