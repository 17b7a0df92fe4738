#pragma once
// The flags of hap.py that plait does not implement. Each is either ignored with a log message, or rejected.

#include <CLI/CLI.hpp>

namespace plait::eval {

void add_happy_flags(CLI::App& eval);

/// Logs each ignored flag that was given, and throws for a flag that asks for a result which plait cannot give.
void answer_happy_flags(const CLI::App& eval);

}  // namespace plait::eval
