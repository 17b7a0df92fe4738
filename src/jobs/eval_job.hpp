#pragma once

#include "src/eval/evaluation.hpp"

namespace plait::eval {

/// `plait eval`, from paths to finished files. No file appears until all are written.
Evaluation run_eval(const EvalOptions& options);

}  // namespace plait::eval
