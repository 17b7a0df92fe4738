#pragma once
// A window as `<svg>` elements, both on the same scale of positions.

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

std::string draw_haplotype_graph(const Findings& findings, const WindowFindings& window);
std::string draw_stacked_reads(const Findings& findings, const WindowFindings& window);

}  // namespace plait::explain
