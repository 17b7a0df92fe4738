#pragma once

#include <vector>

#include "plait/compare.hpp"
#include "src/compare/tally.hpp"

namespace plait::eval {

// Every file of this command presents the types of src/compare.
using namespace compare;
using EvalOptions = CompareRequest;

struct InputFile {
  std::string role;  ///< such as "truth"
  std::string path;
  std::optional<std::string> md5;  ///< missing for a pipe or a URL
};

/// A finished comparison.
struct Evaluation {
  EvalOptions options;
  std::vector<Contig> contigs;
  CallSets sets;
  std::vector<Stratum> strata;
  Tally tally;
  std::string date;  ///< ISO 8601, in UTC; empty, like `inputs`, if no files are written
  std::vector<InputFile> inputs;

  /// The F1 that --min-f1 requires of passing calls of this type, or 0 without that option.
  [[nodiscard]] double min_f1(Type type) const {
    if (options.min_f1.empty()) return 0;
    return type == kSnp ? options.min_f1.front() : options.min_f1.back();
  }
  /// A type without records has no F1, which meets only 0.
  [[nodiscard]] bool meets_min_f1(Type type) const {
    return tally.of(kPass, type).f1().value_or(Estimate{}).value >= min_f1(type);
  }
};

}  // namespace plait::eval
