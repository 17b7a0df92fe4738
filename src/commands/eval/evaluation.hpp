#pragma once

#include <vector>

#include "plait/compare.hpp"
#include "src/compare/provenance.hpp"
#include "src/compare/tally.hpp"

namespace plait::eval {

using EvalOptions = CompareRequest;

/// A finished comparison.
struct Evaluation {
  EvalOptions options;
  std::vector<Contig> contigs;
  compare::CallSets sets;
  std::vector<compare::Stratum> strata;
  compare::Tally tally;
  compare::Provenance provenance;  ///< empty if no files are written

  /// The least F1 that passing calls of the type must have; 0 if none was asked for.
  [[nodiscard]] double min_f1(compare::Type type) const {
    if (options.min_f1.empty()) return 0;
    return type == compare::kSnp ? options.min_f1.front() : options.min_f1.back();
  }
  /// A type without records has no F1, which meets only 0.
  [[nodiscard]] bool meets_min_f1(compare::Type type) const {
    return tally.of(compare::kPass, type).f1().value_or(compare::Estimate{}).value >= min_f1(type);
  }
};

}  // namespace plait::eval
