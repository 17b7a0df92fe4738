#pragma once

#include <CLI/CLI.hpp>

#include "src/options/run_options.hpp"

namespace plait::options {

/// `option` and `values` must outlive `command`.
void add_run_option(CLI::App& command, const RunOption& option, NamedValues& values);

/// Adds the inputs, and the options up to `scope`, to a command. `request` must outlive `command`.
void add_request_options(CLI::App& command, CallRequest& request, OptionScope scope);

}  // namespace plait::options
