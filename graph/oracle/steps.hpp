#pragma once

#include <optional>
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

struct PlacedEvent {
  Event event;
  int haplotype_pos = 0;
};

/// The events of the cheapest alignment, from right to left; nothing if the part that differs is too large to align.
std::optional<std::vector<PlacedEvent>> align(const std::string& ref, const std::string& haplotype);

}  // namespace plait::graph::oracle
