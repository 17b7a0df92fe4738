#pragma once
// Assembles one window (docs/architecture.md, "Assembly"). As in HaplotypeCaller, a de Bruijn graph of the reference
// and the reads is pruned, with a larger k while it has a cycle. Its branches are aligned to give events, which are
// combined into haplotypes. graph/oracle/ is a plain implementation that must give the same result.

#include <span>

#include "graph/branch_aligner.hpp"
#include "graph/branch_walker.hpp"
#include "graph/haplotype_search.hpp"

namespace plait::graph {

/// The small arrays that the graphs need besides their table.
struct GraphScratch {
  EventList events;
  GraphCounters counters;
  WalkScratch walk;
  AlignDiagonals diagonals;
};

/// The large arrays, of which most windows touch little.
struct BulkScratch {
  KmerLists kmers;
  AlignTrace trace;
  Voters voters;
};

/// Working memory for one group of lanes. It needs no initial values.
struct AssemblyMemory {
  std::span<Edge> table;
  GraphScratch* graph;
  BulkScratch* bulk;
  SearchScratch* search;  ///< of the others, it may not overlap `bulk` and the events
};

/// A small table is quicker to clear and to prune. A window that outgrows it gets one of twice the size.
PLAIT_HD inline std::size_t first_table_size(const WindowInput& window, std::size_t room) {
  constexpr int kReadsPerReferenceLength = 32;
  const std::size_t guess = window.ref.size() * (2 + (window.slices.size() / kReadsPerReferenceLength));
  std::size_t slots = room <= kFastTableSlots ? kFastTableSlots / 4 : room;
  while (slots < guess && slots < room) slots *= 2;
  return slots;
}

/// False, with `out` unset, if a graph outgrows a table smaller than kLargeTableSlots: call again with a larger one.
template <LaneGroup Lanes>
PLAIT_HD bool assemble(Lanes lanes, const WindowInput& window, AssemblySettings settings, const AssemblyMemory& memory,
                       Assembly& out) {
  GraphScratch& scratch = *memory.graph;
  settings = settings.at_ploidy(window.ploidy);
  EventList& events = scratch.events;
  lanes.once([&] {
    events.count = size_of(window.seeds);
    events.capped = false;
  });
  lanes.each(events.count, [&](int seed) { events.found[seed] = {window.seeds[seed], {}, seed}; });

  AssemblyStatus status;
  status.large_tier = size_of(memory.table) > kFastTableSlots;
  std::size_t slots = first_table_size(window, memory.table.size());
  for (int k = kFirstK; k <= kLastK && k < size_of(window.ref);) {
    KmerGraph graph(lanes, memory.table.first(slots), scratch.counters, memory.bulk->kmers, k);
    if (!graph.build(window, settings)) {
      slots *= 2;
      if (slots <= memory.table.size()) continue;
      if (size_of(memory.table) < kLargeTableSlots) return false;
      status.capped = true;
      break;
    }
    BranchWalker(lanes, graph, window.ref, scratch.walk).run([&](const Branch& branch) {
      const auto take = [&](const Event& event, int branch_pos) { events.add(event, branch, branch_pos); };
      if (!BranchAligner(lanes, branch, scratch.diagonals, memory.bulk->trace).run(take)) status.capped = true;
    });
    status.last_k = k;
    status.cyclic = scratch.walk.cyclic;
    status.capped = status.capped || scratch.walk.capped || events.capped;
    if (!status.cyclic) break;
    k += kStepK;
  }

  HaplotypeSearch(lanes, window, *memory.search, memory.bulk->voters, out).run(events, settings.max_haplotypes);
  lanes.once([&] { out.status = status; });
  return true;
}

/// AssemblyMemory on the host, with a table of every size.
struct HostAssemblyMemory {
  std::array<Edge, kLargeTableSlots> table;
  GraphScratch graph;
  BulkScratch bulk;
  SearchScratch search;

  template <LaneGroup Lanes>
  void assemble(Lanes lanes, const WindowInput& window, const AssemblySettings& settings, Assembly& out) {
    for (const int slots : kTableSlots) {
      if (graph::assemble(lanes, window, settings, {std::span(table).first(slots), &graph, &bulk, &search}, out))
        return;
    }
  }
};

}  // namespace plait::graph
