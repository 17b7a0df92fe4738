#pragma once
// The output files of `plait eval` other than the VCF: hap.py's tables, with its column names, and the HTML page.

#include <functional>
#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::eval {

struct Report {
  std::string ending;  ///< appended to the output prefix
  std::function<std::string(const Evaluation&)> content;
};

std::vector<Report> reports(const EvalOptions& options);

std::string eval_page(const Evaluation& evaluation);

}  // namespace plait::eval
