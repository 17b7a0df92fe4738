#pragma once

#include "src/commands/eval/evaluation.hpp"

namespace CLI {
class App;
}

namespace plait::eval {

/// `plait eval`, from paths to finished files. No file appears until all are written.
Evaluation run_eval(const EvalOptions& options);

/// Throws if a log at `path` cannot be written, or would spoil a file that the comparison reads or writes.
void check_log_path(const EvalOptions& options, const std::string& path);

/// Adds the subcommand, which runs when it is the one given.
void add_eval_command(CLI::App& app, const std::string& command_line, const char* commit);

}  // namespace plait::eval
