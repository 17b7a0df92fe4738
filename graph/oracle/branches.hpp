#pragma once

#include <string>
#include <vector>

#include "graph/oracle/de_bruijn_graph.hpp"

namespace plait::graph::oracle {

struct Branches {
  /// For each branch, the whole window with that one branch taken.
  std::vector<std::string> haplotypes;
  bool cyclic = false;
  bool capped = false;
};

Branches find_branches(const DeBruijnGraph& graph, const std::string& ref, int k);

}  // namespace plait::graph::oracle
