#pragma once
// Each subcommand adds its options to the program, and runs when it was the one given.

#include <CLI/CLI.hpp>
#include <string>

namespace plait::cli {

void add_call_command(CLI::App& app, const std::string& command_line);

}  // namespace plait::cli
