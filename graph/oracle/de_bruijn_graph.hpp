#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <map>
#include <string>
#include <vector>

#include "plait/detail/types/window_batch.hpp"

namespace plait::graph::oracle {

/// A window's pruned de Bruijn graph: (k-1)-mers are its vertices and k-mers its edges.
class DeBruijnGraph {
 public:
  struct KmerEdge {
    std::string kmer;
    int weight = 0;           ///< its count in the samples that keep it
    std::vector<int> places;  ///< where the reference has it
  };

  DeBruijnGraph(const WindowInput& window, const AssemblySettings& settings, int k);

  /// Before pruning.
  [[nodiscard]] int distinct_kmers() const { return distinct_kmers_; }
  [[nodiscard]] bool reference_repeats() const;

  /// Null if the graph has no such edge.
  [[nodiscard]] const KmerEdge* edge(const std::string& kmer) const;

  /// The edges that go on from `kmer`, or lead into it, in alphabetical order.
  [[nodiscard]] std::vector<const KmerEdge*> neighbours(const std::string& kmer, bool forward) const;

 private:
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, std::string, KmerEdge>;

  Graph::vertex_descriptor vertex(const std::string& bases);

  Graph graph_;
  std::map<std::string, Graph::vertex_descriptor> vertices_;
  std::map<std::string, Graph::edge_descriptor> edges_;
  int distinct_kmers_ = 0;
};

}  // namespace plait::graph::oracle
