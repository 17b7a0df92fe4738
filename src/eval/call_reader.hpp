#pragma once

#include <span>
#include <string>

#include "src/eval/scope.hpp"

namespace plait::eval {

struct CallSource {
  std::string path;
  std::string sample;       ///< may be empty if the file has one
  std::string sample_flag;  ///< for messages
  /// The sample to take from a file with several, if `sample` is empty.
  std::string fallback_sample;
  std::string score_field = "QUAL";  ///< QUAL, INFO.KEY, FORMAT.KEY, or KEY for either
  bool pass_only = false;
};

/// Reads the sample's variants in and near the scope. Looks only at the fields that a comparison uses.
CallSet read_calls(const CallSource& source, std::span<const Contig> contigs, const Scope& scope);

}  // namespace plait::eval
