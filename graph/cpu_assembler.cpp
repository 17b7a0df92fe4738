#include "graph/cpu_assembler.hpp"

#include <memory>

#include "graph/assembler.hpp"
#include "plait/detail/exec/lanes.hpp"

namespace plait::graph {
namespace {

struct Workspace {
  AssemblyScratch scratch;
  std::array<Edge, kLargeTableSlots> table;
  Assembly assembly;
};

void append(const Assembly& assembly, Bases ref, PairGroup group, BatchResult& result) {
  const std::span<const Event> events = assembly.sorted_events();
  result.events.insert(result.events.end(), events.begin(), events.end());
  result.outcomes.push_back({extent_since(result.events, result.events.size() - events.size()), assembly.status});
  const std::size_t first_haplotype = result.haplotypes.size();
  for (int index = 0; index < assembly.haplotype_count; ++index) {
    const u64 haplotype = assembly.haplotypes[index];
    const std::size_t first_base = result.haplotype_bases.size();
    u8* next = grow(result.haplotype_bases, haplotype_length(size_of(ref), events, haplotype)).data();
    apply_events(ref, {0, size_of(ref)}, events, haplotype, [&](u8 base) { *next++ = base; });
    result.haplotype_events.push_back(haplotype);
    result.haplotypes.push_back(extent_since(result.haplotype_bases, first_base));
  }
  group.haplotypes = extent_since(result.haplotypes, first_haplotype);
  result.groups.push_back(group);
}

}  // namespace

void assemble_batch(const WindowBatchView& batch, const AssemblySettings& settings, BatchResult& result) {
  result.outcomes.clear();
  result.events.clear();
  result.groups.clear();
  result.haplotype_events.clear();
  result.haplotypes.clear();
  result.haplotype_bases.clear();

  const auto work = std::make_unique_for_overwrite<Workspace>();
  const std::span<Edge> table(work->table);
  u32 pairs = 0;
  for (u32 index = 0; index < batch.windows.size(); ++index) {
    const WindowInput window = batch[index];
    for (const int slots : kTableSlots) {
      if (assemble(SerialLanes{}, window, settings, table.first(slots), work->scratch, work->assembly)) break;
    }
    append(work->assembly, window.ref, {batch.windows[index].slices, {}, pairs}, result);
    pairs += window.slices.size() * work->assembly.haplotype_count;
  }
}

}  // namespace plait::graph
