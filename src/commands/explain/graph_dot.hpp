#pragma once

#include <string>

#include "graph/graph_report.hpp"

namespace plait::explain {

/// The de Bruijn graph in Graphviz's format, with each unitig as one edge. The reference starts at `origin`.
std::string graph_dot(const graph::GraphReport& graph, const std::string& title, int origin);

/// An empty graph, whose title can say why none was built.
std::string empty_dot(const std::string& title);

}  // namespace plait::explain
