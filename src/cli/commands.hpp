#pragma once
// Each subcommand adds its options to the program, and runs when it was the one given.

#include <CLI/CLI.hpp>
#include <string>

#include "src/options/run_options.hpp"

namespace plait::cli {

/// `call` and `recall`.
void add_call_commands(CLI::App& app, const std::string& command_line);
void add_explain_command(CLI::App& app);
void add_eval_command(CLI::App& app, const std::string& command_line);
void add_devices_command(CLI::App& app);

/// All of them, with --version.
void add_commands(CLI::App& app, const std::string& command_line);

/// The inputs, and the options up to `scope`. `request` must outlive `command`.
void add_request_options(CLI::App& command, CallRequest& request, RunOption::Scope scope);

}  // namespace plait::cli
