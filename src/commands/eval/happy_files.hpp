#pragma once
// The contents of the files that hap.py writes, with its column names.

#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::eval {

std::string summary_csv(const Evaluation& evaluation);
std::string extended_csv(const Evaluation& evaluation);
std::string curve_csv(const Evaluation& evaluation, compare::Filter filter, compare::Type type);
std::string all_curves_csv(const Evaluation& evaluation);
std::string metrics_json(const Evaluation& evaluation);
std::string run_info_json(const Evaluation& evaluation);

}  // namespace plait::eval
