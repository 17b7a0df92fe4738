#pragma once

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::report {

/// The verdict, the haplotype graph, the reads stacked by haplotype, and the story.
std::string explain_page(const explain::Findings& findings);

/// The story, with the verdict as its last line.
std::string explain_text(const explain::Findings& findings);

}  // namespace plait::report
