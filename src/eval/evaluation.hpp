#pragma once

#include <string>
#include <vector>

#include "plait/compare.hpp"
#include "src/eval/tally.hpp"

namespace plait::eval {

using EvalOptions = CompareRequest;

/// A finished comparison.
struct Evaluation {
  EvalOptions options;
  std::vector<Contig> contigs;
  CallSets sets;
  std::vector<Stratum> strata;
  Tally tally;
};

}  // namespace plait::eval
