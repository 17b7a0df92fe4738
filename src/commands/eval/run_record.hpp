#pragma once
// The parts of the page that make it a record to file.

#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::eval {

/// Whether --min-f1 was met, or that none was given.
std::string f1_verdict(const Evaluation& evaluation);

/// The date, the versions, the command and the inputs' checksums.
std::string run_record(const Evaluation& evaluation);

}  // namespace plait::eval
