#include "src/qc/json_files.hpp"

#include <spdlog/fmt/fmt.h>

#include "plait/version.hpp"
#include "src/report/multiqc.hpp"

namespace plait::qc {
namespace {

using report::Json;
using report::or_null;

Json json_of_libraries(const SampleResults& sample, u64 length) {
  Json json = Json::object();
  for (int index = 0; index < size_of(sample.libraries); ++index) {
    const callable::LibraryCounts counts = sample.tally.library(index);
    json[sample.libraries[index]] = {{"mean_depth", ratio(counts.bases, length).value_or(0)},
                                     {"reads", counts.reads},
                                     {"duplicates", counts.duplicates},
                                     {"duplicate_share", or_null(ratio(counts.duplicates, counts.reads))}};
  }
  return json;
}

Json json_of_sample(const Plan& plan, const SampleResults& sample) {
  const model::SampleChecks& checks = sample.checks;
  const std::optional<model::Karyotype> karyotype = checks.karyotype();
  const VariantTally& variants = sample.tally.variants;
  const ContigTally total = total_depths(plan, sample.tally);
  callable::LibraryCounts reads;
  for (const auto& [index, counts] : sample.tally.libraries) reads.add(counts);
  Json json = {{"mean_depth", total.depths.mean()},
               {"mean_depth_without_n", total.mean_without_n()},
               {"contamination", or_null(checks.contamination_fraction())},
               {"sex", sex_of(checks)},
               {"sex_chromosomes", karyotype ? Json(karyotype->name()) : Json()},
               {"x_percent", or_null(checks.x_percent)},
               {"y_percent", or_null(checks.y_percent)},
               {"foreign_read_groups", checks.foreign_groups},
               {"callable_share", or_null(sample.tally.states.callable_share())},
               {"variants", variants.records},
               {"ti_tv", or_null(ratio(variants.transitions, variants.transversions))},
               {"het_hom", or_null(ratio(variants.het, variants.hom_alt))},
               {"duplicate_share", or_null(ratio(reads.duplicates, reads.reads))},
               {"libraries", json_of_libraries(sample, total.depths.length)},
               {"bases", Json::object()},
               {"warnings", Json::array()},
               {"notes", Json::array()}};
  for (std::size_t state = 0; state < callable::kStateNames.size(); ++state)
    json["bases"][std::string(callable::kStateNames[state])] = sample.tally.states.bases[state];
  for (const auto& [level, kind, text] : all_findings(plan, sample))
    json[level == learning::Finding::Level::kWarning ? "warnings" : "notes"].push_back(
        {{"kind", kind}, {"text", text}});
  return json;
}

constexpr std::array<report::MultiQcColumn, 10> kColumns = {{
    {"mean_depth", "Depth", "The mean depth of the called regions", "{:.1f}"},
    {"callable_share", "Callable", "The share of the bases where a het would have been called", "{:.2%}"},
    {"contamination", "Contamination", "The share of the reads that are another individual's", "{:.1%}"},
    {"sex", "Sex", "Inferred from the depth of X and Y", "{}"},
    {"sex_chromosomes", "Sex chromosomes", "Their inferred copies", "{}"},
    {"duplicate_share", "Duplicates", "The share of the reads that are marked as duplicates", "{:.1%}"},
    {"variants", "Variants", "Passing records where the sample has an ALT", "{:,.0f}"},
    {"ti_tv", "Ti/Tv", "Transitions for each transversion", "{:.2f}"},
    {"het_hom", "Het/hom", "Heterozygous calls for each homozygous ALT call", "{:.2f}"},
    {"warned_of", "Warnings", "The checks that gave a warning", "{}"},
}};

}  // namespace

std::string summary_json(const Results& results) {
  Json json = {{"version", kVersion}, {"command", results.command_line}, {"samples", Json::object()}};
  for (const SampleResults& sample : results.samples)
    json["samples"][sample.name] = json_of_sample(results.plan, sample);
  return report::json_text(json);
}

std::string multiqc_json(const Results& results) {
  Json rows = Json::object();
  for (const SampleResults& sample : results.samples) {
    Json& row = rows[report::multiqc_row_name(sample.name, "/")] = json_of_sample(results.plan, sample);
    std::vector<std::string> kinds;
    for (const Json& warning : row["warnings"]) kinds.push_back(warning["kind"]);
    row["warned_of"] = kinds.empty() ? "none" : fmt::format("{}", fmt::join(kinds, ", "));
  }
  return report::multiqc_file(
      {"plait_sample_checks", "plait: sample checks", "Measured while calling.", "Sample", kColumns}, std::move(rows));
}

}  // namespace plait::qc
