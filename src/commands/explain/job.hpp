#pragma once

#include "src/engine/call_setup.hpp"

namespace CLI {
class App;
}

namespace plait::explain {

struct ExplainOptions : options::CallerOptions {
  std::string site;  ///< if empty, the one base of the regions
  std::string html;  ///< none if empty
  std::string dot;
};

/// `plait explain`: writes the files, and returns the text for the terminal.
std::string run_explain(const ExplainOptions& options);

void add_explain_command(CLI::App& app);

}  // namespace plait::explain
