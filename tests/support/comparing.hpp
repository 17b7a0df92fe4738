#pragma once
// Runs `plait eval` in this process.

#include "src/commands/eval/job.hpp"
#include "tests/support/calling.hpp"

namespace plait::test {

/// A VCF of sample S on contig c, from records "POS REF ALT GT [QUAL [FILTER [PS]]]".
std::string vcf_of(const Lines& records);

/// A comparison on one contig, c, whose files stay in `folder`.
class Comparison {
 public:
  explicit Comparison(const std::string& bases);

  eval::Evaluation run(const Lines& truth, const Lines& query);
  /// "POS:BD:BK" for each record of one side in the last run's annotated VCF.
  [[nodiscard]] Lines verdicts(compare::Side side) const;

  TemporaryFolder folder;
  eval::EvalOptions options;
};

/// Passing SNPs and indels together.
compare::Counts totals(const eval::Evaluation& evaluation, int stratum = 0);

/// Compares `calls` with the truth in a data set's folder.
eval::Evaluation score(const fs::path& set, const std::string& calls);

/// The same for plait's own calls of the set's reads.
eval::Evaluation call_and_score(const fs::path& set, const options::CallOptions& options = {});

}  // namespace plait::test
