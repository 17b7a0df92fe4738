#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace plait::cli {

/// All subcommands, and --version.
void add_commands(CLI::App& app, const std::string& command_line);

}  // namespace plait::cli
