#pragma once

#include <spdlog/fmt/fmt.h>

#include <string>
#include <vector>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

struct Chapter {
  std::string title;
  std::vector<std::string> lines;

  template <class... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    lines.push_back(fmt::format(format, std::forward<Values>(values)...));
  }
};

/// A chapter for each stage of the caller that the site reached.
std::vector<Chapter> story_of(const Findings& findings);

/// The HTML page: the verdict, the haplotype graph, the reads grouped by haplotype, and the story.
std::string explain_page(const Findings& findings);

/// The story as plain text, with the verdict as its last line.
std::string explain_text(const Findings& findings);

/// The events of one of the window's haplotypes, or "reference".
std::string haplotype_text(const Findings& findings, const WindowFindings& window, int haplotype);

}  // namespace plait::explain
