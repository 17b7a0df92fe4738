#include "graph/oracle/de_bruijn_graph.hpp"

#include <algorithm>
#include <boost/range/iterator_range.hpp>

#include "graph/rules.hpp"

namespace plait::graph::oracle {
namespace {

/// Each k-mer without an N, with the positions where it starts.
std::map<std::string, std::vector<int>> kmers_of(const std::string& text, int k) {
  std::map<std::string, std::vector<int>> kmers;
  for (int pos = 0; pos + k <= size_of(text); ++pos) {
    const std::string kmer = text.substr(pos, k);
    if (kmer.find('N') == std::string::npos) kmers[kmer].push_back(pos);
  }
  return kmers;
}

std::string trusted_bases(const WindowInput& window, const Slice& read, int min_quality) {
  std::string text = decode_bases(read.bases.of(window.bases));
  for (int i = 0; i < size_of(text); ++i) {
    if (read.bases.of(window.quals)[i] < min_quality) text[i] = 'N';
  }
  return text;
}

}  // namespace

DeBruijnGraph::DeBruijnGraph(const WindowInput& window, const AssemblySettings& settings, int k) {
  std::map<std::string, KmerEdge> kmers;
  for (const auto& [kmer, places] : kmers_of(decode_bases(window.ref), k)) kmers[kmer].places = places;

  std::map<u32, std::map<std::string, u32>> counts_by_sample;
  for (const Slice& read : window.slices) {
    for (const auto& [kmer, places] : kmers_of(trusted_bases(window, read, settings.min_base_quality), k)) {
      counts_by_sample[read.sample][kmer] += places.size();
    }
  }

  for (const auto& [sample, counts] : counts_by_sample) {
    u32 total = 0;
    for (const auto& [kmer, count] : counts) total += count;
    const u32 needed = prune_threshold(total, size_of(window.ref) - k + 1, settings.prune_percent);

    for (const auto& [kmer, count] : counts) {
      kmers[kmer].weight += count >= needed ? static_cast<int>(count) : 0;
    }
  }

  distinct_kmers_ = size_of(kmers);
  for (auto& [kmer, edge] : kmers) {
    if (edge.weight == 0 && edge.places.empty()) continue;
    edge.kmer = kmer;
    const auto from = vertex(kmer.substr(0, k - 1));
    const auto to = vertex(kmer.substr(1));
    edges_[kmer] = boost::add_edge(from, to, edge, graph_).first;
  }
}

DeBruijnGraph::Graph::vertex_descriptor DeBruijnGraph::vertex(const std::string& bases) {
  if (!vertices_.contains(bases)) vertices_[bases] = boost::add_vertex(bases, graph_);
  return vertices_[bases];
}

bool DeBruijnGraph::reference_repeats() const {
  return std::ranges::any_of(edges_, [&](const auto& entry) { return graph_[entry.second].places.size() > 1; });
}

const DeBruijnGraph::KmerEdge* DeBruijnGraph::edge(const std::string& kmer) const {
  return edges_.contains(kmer) ? &graph_[edges_.at(kmer)] : nullptr;
}

std::vector<const DeBruijnGraph::KmerEdge*> DeBruijnGraph::neighbours(const std::string& kmer, bool forward) const {
  std::vector<const KmerEdge*> found;
  const auto collect = [&](auto edges) {
    for (const auto& edge : boost::make_iterator_range(edges)) found.push_back(&graph_[edge]);
  };
  if (forward) {
    collect(boost::out_edges(boost::target(edges_.at(kmer), graph_), graph_));
  } else {
    collect(boost::in_edges(boost::source(edges_.at(kmer), graph_), graph_));
  }
  std::ranges::sort(found, {}, &KmerEdge::kmer);
  return found;
}

}  // namespace plait::graph::oracle
