#include "plait/compare.hpp"

#include "src/api/logging.hpp"
#include "src/commands/eval/job.hpp"
#include "src/commands/eval/table.hpp"

namespace plait {
namespace {

Accuracy accuracy_of(const eval::Evaluation& evaluation, compare::Type type) {
  const compare::Counts counts = evaluation.tally.of(compare::kPass, type);
  const auto value = [](const std::optional<compare::Estimate>& share) {
    return share ? std::optional(share->value) : std::nullopt;
  };
  return {counts.truth_tp.all,       counts.truth_fn.all, counts.query_fp.all,          value(counts.recall()),
          value(counts.precision()), value(counts.f1()),  evaluation.meets_min_f1(type)};
}

}  // namespace

Comparison compare_calls(const CompareRequest& request) {
  log_to_standard_error();
  if (request.truth.empty() || request.query.empty() || request.reference.empty())
    throw Error(Fault::kUsage, "plait eval", "the truth, the query and the reference are required", "Name all three");
  const eval::Evaluation evaluation = eval::run_eval(request);
  return {accuracy_of(evaluation, compare::kSnp), accuracy_of(evaluation, compare::kIndel),
          eval::eval_table(evaluation)};
}

}  // namespace plait
