#pragma once

#include <string>
#include <vector>

#include "src/commands/eval/evaluation.hpp"

namespace plait::eval {

/// The table for the terminal, with the remarks under it.
std::string eval_table(const Evaluation& evaluation);

/// Sentences on switch errors, on clusters too complex to search, and on skipped symbolic alleles.
std::vector<std::string> eval_remarks(const Evaluation& evaluation);

}  // namespace plait::eval
