#pragma once

#include <string>

#include "graph/graph_report.hpp"

namespace plait::explain {

/// The graph for Graphviz, with each run of edges that has no fork as one edge. The reference starts at `origin`.
std::string graph_dot(const graph::GraphReport& graph, const std::string& title, int origin);

/// A graph that only says why there is none.
std::string empty_dot(const std::string& title);

}  // namespace plait::explain
