#pragma once
// Each subcommand adds its options to the program, and runs when it was the one given.

#include <CLI/CLI.hpp>
#include <string>

namespace plait {
struct CallerOptions;
}  // namespace plait

namespace plait::cli {

/// `call` and `recall`.
void add_call_commands(CLI::App& app, const std::string& command_line);
void add_explain_command(CLI::App& app);
void add_eval_command(CLI::App& app, const std::string& command_line);

/// The inputs and all that changes calls. `options` must outlive `command`.
void add_caller_options(CLI::App& command, CallerOptions& options);

inline void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Default: the CPUs that the job is allowed")->check(CLI::Range(1, 4096));
}

}  // namespace plait::cli
