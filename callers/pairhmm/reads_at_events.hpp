#pragma once
// Finds each slice's base quality and distance from the read's end at each event of its window.

#include "callers/pairhmm/likelihoods.hpp"
#include "callers/reads/pieces.hpp"
#include "callers/stages/slicing.hpp"

namespace plait::pairhmm {

PLAIT_HD inline ReadAtEvent read_at_event(const Read& read, const stages::SliceSource& source, Range event, bool is_snp,
                                          int anchor) {
  if (!source.reach.overlaps(is_snp ? event : event.padded(1))) return {};
  const int offset = clamp_to(reads::offset_at(read, anchor), source.offsets.begin, source.offsets.end - 1);
  int end_distance = max_of(0, min_of(offset - read.kept.begin, read.kept.end - 1 - offset));
  // How far a long read has come before its piece is known only up to kLeastLead.
  if (read.is_long)
    end_distance = clamp_to(read.unbroken_end - 1 - anchor, 0,
                            min_of(read.continues ? reads::kLeastLead : offset, reads::kLeastLead));
  return {static_cast<u16>(end_distance), read.quals[offset], true};
}

struct PairTotals {
  u64 cells;
  int most_pairs;  ///< of one window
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
    atomic_raise(totals->most_pairs, static_cast<int>(group.reads.count * group.haplotypes.count));
  });
  const std::span<const PairTotals> fetched = executor.download_scratch(std::span(totals, 1));
  const std::span<ReadAtEvent> at_events = executor.template keep<ReadAtEvent>(scan_to_total(executor, firsts));

  const std::span<const stages::SliceSource> sources = sliced.sources;
  executor.each(slices.size(), [=] PLAIT_STEP(u32 slice) {
    const u32 window = slices[slice].window;
    const PairGroup& group = result.groups[window];
    const u32 row = slice - group.reads.first;
    const std::span<const Event> events = result.outcomes[window].events.of(result.events);
    const int origin = windows[window].ref.begin;
    const Read read = tile.through(sources[slice].read, sources[slice].through);
    // NOLINTNEXTLINE(misc-const-correctness): it is written through
    ReadAtEvent* out = at_events.data() + firsts[window] + (row * events.size());
    for (const Event& event : events) {
      const int pos = origin + event.pos;
      *out++ = read_at_event(read, sources[slice], {pos, pos + event.ref_length}, event.is_snp(),
                             event.is_snp() ? pos : max_of(0, pos - 1));
    }
  });
  return {firsts, at_events, fetched[0]};
}

/// Whether a pair may have to be redone in fp64, once the pair-HMM has run.
template <StepExecutor Executor>
bool may_need_fp64(Executor& executor, const stages::SlicedBatch& sliced, const BatchResultView& result) {
  u32* doubtful = executor.zero(executor.template scratch<u32>(1)).data();
  const std::span<const Slice> slices = sliced.batch.slices;
  const std::span<const int> costs = sliced.costs;
  executor.each(slices.size(), [=] PLAIT_STEP(u32 slice) {
    if (costs[slice] < (kHidesUnderflow - model::kUnexplained) * model::kCostScale) return;
    const PairGroup& group = result.groups[slices[slice].window];
    const Extent pairs{group.first_pair + ((slice - group.reads.first) * group.haplotypes.count),
                       group.haplotypes.count};
    for (const float sum : pairs.of(result.sums)) {
      if (!is_trusted(sum)) atomic_add(*doubtful, 1);
    }
  });
  return value_of(executor, *doubtful) > 0;
}

}  // namespace plait::pairhmm
