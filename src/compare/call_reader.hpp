#pragma once

#include <functional>
#include <span>
#include <string>

#include "src/compare/scope.hpp"

namespace plait::compare {

struct CallSource {
  std::string path;
  std::string sample;       ///< may be empty if the file has one
  std::string sample_flag;  ///< for messages
  /// The sample to take from a file with several, if `sample` is empty.
  std::string fallback_sample;
  std::string score_field = "QUAL";  ///< QUAL, INFO.KEY, FORMAT.KEY, or KEY for either
  bool pass_only = false;
  bool add_chr = false;  ///< whether `1` stands for the reference's `chr1`, and `MT` for its `chrM`
};

/// Returns the truth set, blocking until it has been read.
using AwaitTruth = std::function<const CallSet&()>;

/// Reads the sample's variants in and near the scope, and parses only the fields that a comparison uses. With `truth`,
/// it also keeps the Uncalled records that overlap a truth call; `truth` is called when it is first needed.
CallSet read_calls(const CallSource& source, std::span<const Contig> contigs, const Scope& scope,
                   const AwaitTruth& truth = {});

}  // namespace plait::compare
