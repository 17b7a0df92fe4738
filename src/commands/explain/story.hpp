#pragma once

#include <string>
#include <vector>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

struct Chapter {
  std::string title;
  std::vector<std::string> lines;
};

/// The steps in plain words, as far as the site came.
std::vector<Chapter> story_of(const Findings& findings);

/// "reference", or its events.
std::string haplotype_text(const Findings& findings, const WindowFindings& window, int haplotype);

}  // namespace plait::explain
