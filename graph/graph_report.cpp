#include "graph/graph_report.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include "graph/assembler.hpp"

namespace plait::graph {

GraphReport::GraphReport(const WindowInput& window, const AssemblySettings& settings, int kmer_length)
    : k(kmer_length) {
  const auto memory = std::make_unique<HostAssemblyMemory>();
  KmerGraph graph(SerialLanes(), memory->table, memory->graph.counters, memory->bulk.kmers, k);
  if (!graph.build(window, settings)) return;

  graph.shape().scan(window.ref, nullptr, 0, [&](int pos, Kmer kmer) {
    const std::string text = decode_bases(window.ref.subspan(pos, k));
    edges.try_emplace(text, KmerEdge{text, graph.find(kmer)->weight, pos});
    return true;
  });
  std::map<std::string, int> pruned_counts;
  u32 read_kmers = 0;
  for (const Slice& slice : window.slices) {
    const Bases bases = slice.bases.of(window.bases);
    const u8* quals = slice.bases.of(window.quals).data();
    graph.shape().scan(bases, quals, settings.min_base_quality, [&](int start, Kmer kmer) {
      const std::string text = decode_bases(bases.subspan(start, k));
      if (graph.find(kmer)->is_kept_novel()) edges.try_emplace(text, KmerEdge{text, graph.find(kmer)->weight});
      if (!edges.contains(text)) ++pruned_counts[text];
      return ++read_kmers > 0;
    });
  }
  for (const auto& [text, count] : pruned_counts) pruned.push_back({text, count});
  least_needed = prune_threshold(read_kmers, size_of(window.ref) - k + 1, settings.prune_percent);

  BranchWalker(SerialLanes(), graph, window.ref, memory->graph.walk).run([&](const Branch& /*branch*/) { ++branches; });
  cyclic = memory->graph.walk.cyclic;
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
