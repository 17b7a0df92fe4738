#pragma once
// Finds each slice's base quality and distance from the read's end at each event of its window.

#include "callers/pairhmm/likelihoods.hpp"
#include "callers/stages/slicing.hpp"

namespace plait::pairhmm {

PLAIT_HD inline ReadAtEvent read_at_event(const Read& read, const stages::SliceSource& source, Range event, bool is_snp,
                                          int anchor) {
  if (!source.reach.overlaps(is_snp ? event : event.padded(1))) return {};
  const int offset = clamp_to(reads::offset_at(read, anchor), source.offsets.begin, source.offsets.end - 1);
  const int end_distance = max_of(0, min_of(offset - read.kept.begin, read.kept.end - 1 - offset));
  return {static_cast<u16>(end_distance), read.quals[offset], true};
}

struct PairTotals {
  u64 cells;
  u32 may_redo;  ///< not 0 if a pair may have to be redone in fp64
};

struct ReadsAtEvents {
  std::span<u64> firsts;  ///< by window
  std::span<ReadAtEvent> at_events;
  PairTotals totals;
};

template <StepExecutor Executor>
ReadsAtEvents find_reads_at_events(Executor& executor, const reads::TileReads& tile, std::span<const Window> windows,
                                   const stages::SlicedBatch& sliced, const BatchResultView& result) {
  const std::span<u64> firsts = executor.template keep<u64>(windows.size() + 1);
  PairTotals* totals = executor.zero(executor.template scratch<PairTotals>(1)).data();
  const std::span<const Slice> slices = sliced.batch.slices;
  executor.each(windows.size(), [=] PLAIT_STEP(u32 window) {
    const PairGroup& group = result.groups[window];
    firsts[window] = u64{group.reads.count} * result.outcomes[window].events.count;
    if (group.reads.count == 0 || group.haplotypes.count == 0) return;
    const u64 rows = slices[group.reads.end() - 1].bases.end() - slices[group.reads.first].bases.first;
    atomic_add(totals->cells, rows * haplotype_bases_of(group, result.haplotypes).count);
  });
  const std::span<ReadAtEvent> at_events = executor.template keep<ReadAtEvent>(scan_to_total(executor, firsts));

  const std::span<const stages::SliceSource> sources = sliced.sources;
  const std::span<const int> costs = sliced.costs;
  executor.each(slices.size(), [=] PLAIT_STEP(u32 slice) {
    const u32 window = slices[slice].window;
    const PairGroup& group = result.groups[window];
    const u32 row = slice - group.reads.first;
    const std::span<const Event> events = result.outcomes[window].events.of(result.events);
    const int origin = windows[window].ref.begin;
    const Read read = tile[sources[slice].read];
    // NOLINTNEXTLINE(misc-const-correctness): it is written through
    ReadAtEvent* out = at_events.data() + firsts[window] + (row * events.size());
    for (const Event& event : events) {
      const int pos = origin + event.pos;
      *out++ = read_at_event(read, sources[slice], {pos, pos + event.ref_length}, event.is_snp(),
                             event.is_snp() ? pos : max_of(0, pos - 1));
    }
    if (costs[slice] < (kHidesUnderflow - model::kUnexplained) * model::kCostScale) return;
    for (u32 h = 0; h < group.haplotypes.count; ++h) {
      if (!is_trusted(result.sums[group.first_pair + (row * group.haplotypes.count) + h]))
        atomic_add(totals->may_redo, 1);
    }
  });
  return {firsts, at_events, value_of(executor, *totals)};
}

}  // namespace plait::pairhmm
