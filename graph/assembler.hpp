#pragma once
// Assembles one window (docs/architecture.md, "Assembly"). As in HaplotypeCaller, a de Bruijn graph of the reference
// and the reads is pruned, with a larger k while it has a cycle. Its branches are aligned to give events, which are
// combined into haplotypes. graph/oracle/ is a plain implementation that must give the same result.

#include <span>

#include "graph/branch_aligner.hpp"
#include "graph/branch_walker.hpp"
#include "graph/haplotype_search.hpp"

namespace plait::graph {

/// Working memory for one group of lanes. It needs no initial values.
struct AssemblyScratch {
  GraphCounters counters;
  WalkScratch walk;
  AlignScratch align;
  EventList events;
  SearchScratch search;
};

/// False, with `out` unset, if a graph outgrows a `table` smaller than kLargeTableSlots: call again with a larger one.
template <LaneGroup Lanes>
PLAIT_HD bool assemble(Lanes lanes, const WindowInput& window, AssemblySettings settings, std::span<Edge> table,
                       AssemblyScratch& scratch, Assembly& out) {
  settings = settings.at_ploidy(window.ploidy);
  EventList& events = scratch.events;
  lanes.once([&] {
    events.count = size_of(window.seeds);
    events.capped = false;
  });
  lanes.each(events.count, [&](int seed) { events.found[seed] = {window.seeds[seed], {}, seed}; });

  AssemblyStatus status;
  status.large_tier = size_of(table) > kFastTableSlots;
  for (int k = kFirstK; k <= kLastK && k < size_of(window.ref); k += kStepK) {
    KmerGraph graph(lanes, table, scratch.counters, k);
    if (!graph.build(window, settings)) {
      if (size_of(table) < kLargeTableSlots) return false;
      status.capped = true;
      break;
    }
    BranchWalker(lanes, graph, window.ref, scratch.walk).run([&](const Branch& branch) {
      const auto take = [&](const Event& event, int branch_pos) { events.add(event, branch, branch_pos); };
      if (!BranchAligner(lanes, branch, scratch.align).run(take)) status.capped = true;
    });
    status.last_k = k;
    status.cyclic = scratch.walk.cyclic;
    status.capped = status.capped || scratch.walk.capped || events.capped;
    if (!status.cyclic) break;
  }

  HaplotypeSearch(lanes, window, scratch.search, out).run(events, settings.max_haplotypes);
  lanes.once([&] { out.status = status; });
  return true;
}

}  // namespace plait::graph
