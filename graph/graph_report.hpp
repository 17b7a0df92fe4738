#pragma once
// A window's graph at one k, for `plait explain`. Assembly keeps no graph, so this builds it again with the same code.

#include <map>
#include <string>
#include <vector>

#include "plait/detail/types/window_batch.hpp"

namespace plait::graph {

struct KmerEdge {
  std::string kmer;
  int weight = 0;    ///< its count in the reads
  int ref_pos = -1;  ///< where the reference first has it, if anywhere
};

struct GraphReport {
  int k = 0;
  std::map<std::string, KmerEdge> edges;
  std::vector<KmerEdge> pruned;
  u32 least_needed = 0;  ///< the lowest count that keeps a k-mer
  int branches = 0;
  bool cyclic = false;

  GraphReport(const WindowInput& window, const AssemblySettings& settings, int kmer_length);

  /// The edges that follow `edge`, or that lead into it.
  [[nodiscard]] std::vector<const KmerEdge*> neighbours(const KmerEdge& edge, bool forward) const;
};

}  // namespace plait::graph
