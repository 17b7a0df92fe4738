#pragma once

#include "src/engine/call_setup.hpp"

namespace plait {

struct ExplainOptions : CallerOptions {
  std::string site;  ///< if empty, the one base of the regions
  std::string html;  ///< none if empty
  std::string dot;
};

/// `plait explain`: writes the files, and returns the text for the terminal.
std::string run_explain(const ExplainOptions& options);

}  // namespace plait
