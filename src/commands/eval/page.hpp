#pragma once

#include <string>

#include "src/commands/eval/evaluation.hpp"

namespace plait::eval {

std::string eval_page(const Evaluation& evaluation);

}  // namespace plait::eval
