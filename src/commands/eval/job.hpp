#pragma once

#include "src/commands/eval/evaluation.hpp"

namespace CLI {
class App;
}

namespace plait::eval {

/// Runs `plait eval`. No output file appears until all of them are written.
Evaluation run_eval(const EvalOptions& options);

/// Throws if a log at `path` cannot be written, or would overwrite one of the comparison's inputs or outputs.
void check_log_path(const EvalOptions& options, const std::string& path);

void add_eval_command(CLI::App& app, const std::string& command_line, const char* commit);

}  // namespace plait::eval
