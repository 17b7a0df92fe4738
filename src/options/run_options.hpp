#pragma once
// The options of `call`, `recall` and `explain` as text, the same for the command line and the library.

#include "plait/call.hpp"
#include "src/options/call_options.hpp"

namespace plait::options {

struct RunOption {
  /// The values of a list are joined with commas.
  enum class Kind : u8 { kFlag, kValue, kRepeated, kList };
  /// `call` takes all, `recall` the first two, and `explain` the first.
  enum class Scope : u8 { kCaller, kRun, kCall };

  std::string name;  ///< without its dashes
  Kind kind;
  Scope scope;
  std::string group;
  std::string type_name;
  std::string help;
  /// Throws std::invalid_argument, which says what is allowed.
  std::function<void(CallOptions&, std::string_view)> set;
};

/// With the settings, and without the reference, the reads and the regions.
std::span<const RunOption> all_run_options();

/// Throws for an unknown option or a bad value. `log-level` takes effect at once, and lists of files are read.
CallOptions options_of(const CallRequest& request);

}  // namespace plait::options
