#include "graph/graph_report.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include "graph/assembler.hpp"

namespace plait::graph {

GraphReport::GraphReport(const WindowInput& window, const AssemblySettings& settings, int kmer_length)
    : k(kmer_length) {
  const auto scratch = std::make_unique<AssemblyScratch>();
  std::vector<Edge> table(kLargeTableSlots);
  KmerGraph graph(SerialLanes(), table, scratch->counters, k);
  if (!graph.build(window, settings)) return;

  graph.each_reference_kmer(window.ref, [&](int pos, Kmer kmer) {
    const std::string text = decode_bases(window.ref.subspan(pos, k));
    edges.try_emplace(text, KmerEdge{text, graph.find(kmer)->weight, pos});
    return true;
  });
  std::map<std::string, int> pruned_counts;
  u32 read_kmers = 0;
  for (const Slice& slice : window.slices) {
    const Bases bases = slice.bases.of(window.bases);
    const auto is_usable = [&](int i) { return slice.bases.of(window.quals)[i] >= settings.min_base_quality; };
    graph.shape().scan(bases, is_usable, [&](int start, Kmer kmer) {
      const std::string text = decode_bases(bases.subspan(start, k));
      if (graph.find(kmer)->is_kept_novel()) edges.try_emplace(text, KmerEdge{text, graph.find(kmer)->weight});
      if (!edges.contains(text)) ++pruned_counts[text];
      return ++read_kmers > 0;
    });
  }
  for (const auto& [text, count] : pruned_counts) pruned.push_back({text, count});
  least_needed = prune_threshold(read_kmers, size_of(window.ref) - k + 1, settings.prune_percent);

  BranchWalker(SerialLanes(), graph, window.ref, scratch->walk).run([&](const Branch& /*branch*/) { ++branches; });
  cyclic = scratch->walk.cyclic;
}

std::vector<const KmerEdge*> GraphReport::neighbours(const KmerEdge& edge, bool forward) const {
  std::vector<const KmerEdge*> found;
  for (const char base : std::string_view("ACGT")) {
    const auto next = edges.find(forward ? edge.kmer.substr(1) + base : base + edge.kmer.substr(0, k - 1));
    if (next != edges.end()) found.push_back(&next->second);
  }
  return found;
}

}  // namespace plait::graph
