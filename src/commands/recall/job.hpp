#pragma once

#include "src/options/call_options.hpp"
#include "src/output/run_report.hpp"

namespace CLI {
class App;
}

namespace plait::recall {

/// Settings that are not `chosen`, and the model unless one is named, come from the old file's header.
struct RecallOptions : options::CallOptions {
  std::string old_file;
  std::string diff;  ///< none if empty
};

struct RecallReport {
  output::RunReport run;
  std::vector<std::string> regions;  ///< as they were called, after widening
  std::string changes;               ///< for the terminal
};

/// Runs `plait recall`, from opening the inputs to committing the output files.
RecallReport run_recall(RecallOptions options);

void add_recall_command(CLI::App& app, const std::string& command_line);

}  // namespace plait::recall
