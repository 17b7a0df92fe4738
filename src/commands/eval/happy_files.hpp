#pragma once
// The contents of the files that hap.py writes, with its column names.

#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::report {

std::string summary_csv(const eval::Evaluation& evaluation);
std::string extended_csv(const eval::Evaluation& evaluation);
std::string curve_csv(const eval::Evaluation& evaluation, eval::Filter filter, eval::Type type);
std::string all_curves_csv(const eval::Evaluation& evaluation);
std::string metrics_json(const eval::Evaluation& evaluation);
std::string run_info_json(const eval::Evaluation& evaluation);

}  // namespace plait::report
