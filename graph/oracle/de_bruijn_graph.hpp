#pragma once

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/range/iterator_range.hpp>
#include <map>
#include <string>
#include <vector>

#include "graph/rules.hpp"
#include "plait/detail/types/window_batch.hpp"

namespace plait::graph::oracle {

/// A window's pruned de Bruijn graph: (k-1)-mers are its vertices and k-mers its edges.
class DeBruijnGraph {
 public:
  struct KmerEdge {
    std::string kmer;
    int weight = 0;           ///< its count in the reads, or 0 if it is pruned
    std::vector<int> places;  ///< where the reference has it
  };

  DeBruijnGraph(const WindowInput& window, const AssemblySettings& settings, int k) {
    std::map<std::string, KmerEdge> kmers = count_kmers(window, settings, k);
    distinct_kmers_ = size_of(kmers);
    std::map<std::string, Graph::vertex_descriptor> vertices;
    const auto vertex = [&](const std::string& bases) {
      return vertices.emplace(bases, vertices.size()).first->second;
    };
    for (auto& [kmer, edge] : kmers) {
      if (edge.weight == 0 && edge.places.empty()) continue;
      edge.kmer = kmer;
      edges_[kmer] = boost::add_edge(vertex(kmer.substr(0, k - 1)), vertex(kmer.substr(1)), edge, graph_).first;
    }
  }

  /// Before pruning.
  [[nodiscard]] int distinct_kmers() const { return distinct_kmers_; }

  [[nodiscard]] bool reference_repeats() const {
    return std::ranges::any_of(edges_, [&](const auto& entry) { return graph_[entry.second].places.size() > 1; });
  }

  /// Null if the graph has no such edge.
  [[nodiscard]] const KmerEdge* edge(const std::string& kmer) const {
    return edges_.contains(kmer) ? &graph_[edges_.at(kmer)] : nullptr;
  }

  /// The edges that follow `kmer`, or lead into it, in alphabetical order.
  [[nodiscard]] std::vector<const KmerEdge*> neighbours(const std::string& kmer, bool forward) const {
    std::vector<const KmerEdge*> found;
    const auto collect = [&](auto edges) {
      for (const auto& next : boost::make_iterator_range(edges)) found.push_back(&graph_[next]);
    };
    if (forward) {
      collect(boost::out_edges(boost::target(edges_.at(kmer), graph_), graph_));
    } else {
      collect(boost::in_edges(boost::source(edges_.at(kmer), graph_), graph_));
    }
    std::ranges::sort(found, {}, &KmerEdge::kmer);
    return found;
  }

 private:
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, boost::no_property, KmerEdge>;

  /// Each k-mer without an N, with the positions where it starts.
  static std::map<std::string, std::vector<int>> kmers_of(const std::string& text, int k) {
    std::map<std::string, std::vector<int>> kmers;
    for (int pos = 0; pos + k <= size_of(text); ++pos) {
      const std::string kmer = text.substr(pos, k);
      if (kmer.find('N') == std::string::npos) kmers[kmer].push_back(pos);
    }
    return kmers;
  }

  static std::map<std::string, KmerEdge> count_kmers(const WindowInput& window, const AssemblySettings& settings,
                                                     int k) {
    std::map<std::string, KmerEdge> kmers;
    for (const auto& [kmer, places] : kmers_of(decode_bases(window.ref), k)) kmers[kmer].places = places;

    std::map<std::string, u32> counts;
    for (const Slice& read : window.slices) {
      std::string text = decode_bases(read.bases.of(window.bases));
      for (int i = 0; i < size_of(text); ++i) {
        if (read.bases.of(window.quals)[i] < settings.min_base_quality) text[i] = 'N';
      }
      for (const auto& [kmer, places] : kmers_of(text, k)) counts[kmer] += places.size();
    }

    u32 total = 0;
    for (const auto& [kmer, count] : counts) total += count;
    const u32 needed = prune_threshold(total, size_of(window.ref) - k + 1, settings.prune_percent);
    for (const auto& [kmer, count] : counts) kmers[kmer].weight = count >= needed ? static_cast<int>(count) : 0;
    return kmers;
  }

  Graph graph_;
  std::map<std::string, Graph::edge_descriptor> edges_;
  int distinct_kmers_ = 0;
};

}  // namespace plait::graph::oracle
