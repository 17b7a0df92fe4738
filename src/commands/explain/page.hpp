#pragma once

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

/// The verdict, the haplotype graph, the reads stacked by haplotype, and the story.
std::string explain_page(const Findings& findings);

/// The story, with the verdict as its last line.
std::string explain_text(const Findings& findings);

}  // namespace plait::explain
