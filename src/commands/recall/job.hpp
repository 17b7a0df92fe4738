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

/// `plait recall`, from paths to finished files.
RecallReport run_recall(RecallOptions options);

/// Adds the subcommand, which runs when it is the one given.
void add_recall_command(CLI::App& app, const std::string& command_line);

}  // namespace plait::recall
