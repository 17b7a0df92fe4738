#pragma once
// Cuts the spans of a gVCF into reference blocks. It runs on the device, since blocks are fewer to download than
// counts.

#include "callers/gvcf/ref_confidence.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::gvcf {

/// `counts` starts at the first span. Both it and the result are in the executor's scratch memory.
template <StepExecutor Executor>
std::span<const RefBlock> find_ref_blocks(Executor& executor, std::span<const RefConfidenceCounts> counts,
                                          const RefBlockRequest& request) {
  using StepTeam = Executor::Team;
  const std::span<const RefBlockSpan> spans = executor.upload_scratch(request.spans);
  const BandOfGq* bands = executor.upload_scratch(std::span(&request.bands, 1)).data();
  const int origin = request.spans.front().range.begin;
  const bool each_base = request.each_base;
  RefBlock* spread = executor.template scratch<RefBlock>(counts.size()).data();
  const std::span<u32> firsts = executor.template scratch<u32>(spans.size() + 1);
  executor.each(spans.size(), [=] PLAIT_STEP(u32 index) {
    const RefBlockSpan span = spans[index];
    const Range part = span.range.shifted(-origin);
    u32 count = 0;
    for (int pos = part.begin; pos < part.end;) {
      const RefBlock block =
          first_ref_block(counts.subspan(pos, each_base ? 1 : part.end - pos), span.one_copy, *bands);
      spread[part.begin + count++] = block;
      pos += block.length;
    }
    firsts[index] = count;
  });
  const std::span<RefBlock> blocks = executor.template scratch<RefBlock>(scan_to_total(executor, firsts));
  executor.each_team(spans.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const RefBlock* part = spread + (spans[index].range.begin - origin);
    team.each({0, static_cast<int>(firsts[index + 1] - firsts[index])},
              [&](int i) { blocks[firsts[index] + i] = part[i]; });
  });
  return blocks;
}

}  // namespace plait::gvcf
