#pragma once
// The flags of hap.py that set nothing in plait. Each gets a remark or is refused.

#include <CLI/CLI.hpp>

namespace plait::eval {

void add_happy_flags(CLI::App& eval);

/// Logs a remark for each that was given, or throws for one that asks for a result which plait does not give.
void answer_happy_flags(const CLI::App& eval);

}  // namespace plait::eval
