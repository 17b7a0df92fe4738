#pragma once
// Packs the assemblies of a batch of windows into the flat arrays that the pair-HMM and the genotyper read.

#include "graph/assembler.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::graph {

/// What a window adds to each of the result's arrays, or after a scan, where its part of each begins.
struct OutputSizes {
  u32 events;
  u32 haplotypes;
  u32 haplotype_bases;
  u32 pairs;

  friend PLAIT_HD OutputSizes operator+(const OutputSizes& a, const OutputSizes& b) {
    return {a.events + b.events, a.haplotypes + b.haplotypes, a.haplotype_bases + b.haplotype_bases, a.pairs + b.pairs};
  }
};

PLAIT_HD inline OutputSizes sizes_of(const BatchWindow& window, const Assembly& assembly) {
  const auto haplotypes = static_cast<u32>(assembly.haplotype_count);
  OutputSizes size{static_cast<u32>(assembly.event_count), haplotypes, 0, haplotypes * window.slices.count};
  for (u32 h = 0; h < haplotypes; ++h)
    size.haplotype_bases +=
        haplotype_length(static_cast<int>(window.ref.count), assembly.sorted_events(), assembly.haplotypes[h]);
  return size;
}

/// Writes one window's part of each array, with a lane for each event and each haplotype.
template <LaneGroup Lanes>
PLAIT_HD void pack_window(Lanes lanes, const WindowBatchView& batch, u32 index, const Assembly& assembly,
                          OutputSizes at, const BatchResultOf<Span>& out) {
  const std::span<const Event> events = assembly.sorted_events();
  const Bases ref = batch[index].ref;
  lanes.once([&] {
    out.outcomes[index] = {{at.events, static_cast<u32>(events.size())}, assembly.status};
    out.groups[index] = {
        batch.windows[index].slices, {at.haplotypes, static_cast<u32>(assembly.haplotype_count)}, at.pairs};
    for (u32 h = 0, first = at.haplotype_bases; h < out.groups[index].haplotypes.count; ++h) {
      out.haplotypes[at.haplotypes + h] = {
          first, static_cast<u32>(haplotype_length(size_of(ref), events, assembly.haplotypes[h]))};
      first = out.haplotypes[at.haplotypes + h].end();
    }
  });
  lanes.each(size_of(events), [&](int event) { out.events[at.events + event] = events[event]; });
  lanes.each(assembly.haplotype_count, [&](int h) {
    u8* next = &out.haplotype_bases[out.haplotypes[at.haplotypes + h].first];  // NOLINT(misc-const-correctness)
    apply_events(ref, {0, size_of(ref)}, events, assembly.haplotypes[h], [&](u8 base) { *next++ = base; });
    out.haplotype_events[at.haplotypes + h] = assembly.haplotypes[h];
  });
}

/// The result is kept. Its `sums` are allocated, and left for the pair-HMM to fill.
template <StepExecutor Executor>
BatchResultOf<Span> pack_assemblies(Executor& executor, const WindowBatchView& batch, const Assembly* assemblies) {
  using Lanes = Executor::Lanes;
  const std::size_t count = batch.windows.size();
  const std::span<OutputSizes> offsets = executor.template scratch<OutputSizes>(count + 1);
  executor.each(count,
                [=] PLAIT_STEP(u32 index) { offsets[index] = sizes_of(batch.windows[index], assemblies[index]); });
  const OutputSizes totals = scan_to_total(executor, offsets);
  const BatchResultOf<Span> out{
      executor.template keep<WindowOutcome>(count),      executor.template keep<Event>(totals.events),
      executor.template keep<PairGroup>(count),          executor.template keep<u64>(totals.haplotypes),
      executor.template keep<Extent>(totals.haplotypes), executor.template keep<u8>(totals.haplotype_bases),
      executor.template keep<float>(totals.pairs)};
  executor.template each_group<u8>(count, [=] PLAIT_STEP(u32 index, Lanes lanes, u8& /*scratch*/) {
    pack_window(lanes, batch, index, assemblies[index], offsets[index], out);
  });
  return out;
}

}  // namespace plait::graph
