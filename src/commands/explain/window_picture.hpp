#pragma once
// A window as `<svg>` elements, both on the same scale of positions.

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::report {

std::string draw_haplotype_graph(const explain::Findings& findings, const explain::WindowFindings& window);
std::string draw_stacked_reads(const explain::Findings& findings, const explain::WindowFindings& window);

}  // namespace plait::report
