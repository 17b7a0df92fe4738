#pragma once

#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::report {

std::string eval_page(const eval::Evaluation& evaluation);

}  // namespace plait::report
