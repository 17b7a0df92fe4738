#include "src/commands/explain/graph_dot.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>

#include "src/io/text/fields.hpp"

namespace plait::explain {
namespace {

using graph::KmerEdge;

std::string opening(const std::string& title) {
  std::string label;
  for (const char c : title) {
    if (c == '"' || c == '\\') label += '\\';
    label += c >= 0 && c < ' ' ? ' ' : c;
  }
  return "digraph plait {\n  label=\"" + label + "\"; labelloc=t; rankdir=LR;\n  node [shape=point];\n";
}

}  // namespace

std::string empty_dot(const std::string& title) { return opening(title) + "}\n"; }

std::string graph_dot(const graph::GraphReport& graph, const std::string& title, int origin) {
  constexpr std::size_t kShown = 24;
  const auto only_next = [&](const KmerEdge& edge, bool forward) -> const KmerEdge* {
    const auto next = graph.neighbours(edge, forward);
    const bool plain = next.size() == 1 && graph.neighbours(*next[0], !forward).size() == 1 &&
                       (next[0]->ref_pos < 0) == (edge.ref_pos < 0);
    return plain ? next[0] : nullptr;
  };
  std::string dot = opening(title);
  std::set<const KmerEdge*> drawn;
  const auto draw_unitig = [&](const KmerEdge* first) {
    std::string bases;
    double weight = 0;
    const KmerEdge* last = first;
    for (const KmerEdge* edge = first; edge != nullptr && drawn.insert(edge).second; edge = only_next(*edge, true)) {
      bases += edge->kmer.back();
      weight += edge->weight;
      last = edge;
    }
    const bool novel = first->ref_pos < 0;
    dot += fmt::format(R"(  {} -> {} [label="{}{}\n{} bases, {:.0f} reads", color="{}"];)",
                       first->kmer.substr(0, first->kmer.size() - 1), last->kmer.substr(1),
                       novel ? "" : fmt::format("{}: ", origin + first->ref_pos + size_of(first->kmer)),
                       text::shortened(bases, kShown), bases.size(), weight / size_of(bases),
                       novel ? "#d55e00" : "black") +
           "\n";
  };
  // Unitigs with a first edge are drawn first; the edges that remain lie on cycles.
  for (const bool cycles : {false, true}) {
    for (const auto& [kmer, edge] : graph.edges) {
      if (!drawn.contains(&edge) && (cycles || only_next(edge, false) == nullptr)) draw_unitig(&edge);
    }
  }
  return dot + "}\n";
}

}  // namespace plait::explain
