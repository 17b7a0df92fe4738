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

/// Gives the truth, and may wait until it is read.
using AwaitTruth = std::function<const CallSet&()>;

/// Reads the sample's variants in and near the scope. Looks only at the fields that a comparison uses.
/// With `truth`, it also keeps the other records that lie over a truth call, and asks for it at the first such need.
CallSet read_calls(const CallSource& source, std::span<const Contig> contigs, const Scope& scope,
                   const AwaitTruth& truth = {});

}  // namespace plait::compare
