#include "src/commands/eval/table.hpp"

#include <spdlog/fmt/fmt.h>

#include "src/io/vcf/header.hpp"

namespace plait::eval {

std::string eval_table(const Evaluation& evaluation) {
  constexpr std::string_view kRow = "{:<7}{:<7}{:>9}{:>9}{:>8}{:>8}{:>7}{:>7}{:>9}{:>10}{:>11}{:>10}\n";
  const auto shown = [](const std::optional<Estimate>& share) {
    return share ? fmt::format("{:.5f}", share->value) : "-";
  };
  std::string text =
      vcf::one_line(fmt::format("Query {} against truth {}, in {} confident bases", evaluation.sets[kQuery].sample,
                                evaluation.sets[kTruth].sample, evaluation.strata[0].confident_bases.value_or(0)));
  text += "\n\n" + fmt::format(kRow, "Type", "Filter", "Truth", "TP", "FN", "FP", "FP.gt", "FP.al", "Unknown", "Recall",
                               "Precision", "F1");
  for (const Type type : {kSnp, kIndel}) {
    for (const Filter filter : kFilters) {
      const Counts c = evaluation.tally.of(filter, type);
      text += fmt::format(kRow, kTypeNames[type], kFilterNames[filter], c.truth().all, c.truth_tp.all, c.truth_fn.all,
                          c.query_fp.all, c.wrong_genotype, c.wrong_allele, c.query_unk.all, shown(c.recall()),
                          shown(c.precision()), shown(c.f1()));
    }
  }
  return text + fmt::format("\n{}\n", fmt::join(eval_remarks(evaluation), "\n"));
}

std::vector<std::string> eval_remarks(const Evaluation& evaluation) {
  const Tally& tally = evaluation.tally;
  std::vector remarks = {
      tally.phased_pairs == 0
          ? "Switch errors: no two neighbouring hets are phased on both sides."
          : fmt::format("Switch errors: {} in {} phased pairs.", tally.switches, tally.phased_pairs),
      tally.complex_clusters == 0
          ? "Clusters too complex to search in full: 0."
          : fmt::format("Clusters too complex to search in full: {}, with {} records. They are counted, but some of "
                        "their errors may be matches.",
                        tally.complex_clusters, tally.complex_records)};
  if (evaluation.sets[kTruth].symbolic + evaluation.sets[kQuery].symbolic > 0) {
    remarks.push_back(fmt::format("Symbolic alleles are not compared: {} truth and {} query records were left out.",
                                  evaluation.sets[kTruth].symbolic, evaluation.sets[kQuery].symbolic));
  }
  return remarks;
}

}  // namespace plait::eval
