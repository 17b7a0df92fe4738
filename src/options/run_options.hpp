#pragma once
// The options of `call`, `recall` and `explain` as text, the same for the command line and the library.

#include "plait/call.hpp"
#include "src/options/call_options.hpp"

namespace plait::options {

using RunOption = Option<CallOptions>;

/// All options, including the settings, except the reference, the reads and the regions.
std::span<const RunOption> all_run_options();

/// Options by their long names, with their values.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// Throws for an unknown option or a bad value. `log-level` takes effect at once.
void set_options(const NamedValues& values, CallOptions& options);

/// The same for a whole request, whose lists of files are read.
CallOptions options_of(const CallRequest& request);

}  // namespace plait::options
