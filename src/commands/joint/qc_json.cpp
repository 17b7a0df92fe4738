#include "src/commands/joint/qc_json.hpp"

#include <spdlog/fmt/fmt.h>

#include <ranges>

#include "plait/version.hpp"
#include "src/report/multiqc.hpp"

namespace plait::joint {
namespace {

using report::Json;
using report::multiqc_row_name;
using report::MultiQcColumn;
using report::or_null;

/// From 500 rows on, MultiQC draws a plot instead of a table, and leaves out the columns of text.
constexpr int kMostMultiQcPairs = 499;

Json or_null(Finding finding) { return finding == Finding::kNone ? Json() : Json(name_of(finding)); }

Json json_of(const SampleQc& sample) {
  return {{"sites", sample.sites},
          {"missing", sample.missing},
          {"missing_rate", or_null(sample.missing_rate())},
          {"variants", sample.variants},
          {"het", sample.het},
          {"hom_alt", sample.hom_alt},
          {"het_hom", or_null(sample.het_hom())},
          {"transitions", sample.transitions},
          {"transversions", sample.transversions},
          {"ti_tv", or_null(sample.ti_tv())},
          {"singletons", sample.singletons},
          {"confident_rate", or_null(sample.confident_rate())}};
}

Json json_of(const PairQc& pair, std::span<const SampleQc> samples) {
  return {{"first", samples[pair.first].name},
          {"second", samples[pair.second].name},
          {"kinship", or_null(pair.counts.kinship())},
          {"expected_kinship", pair.expected},
          {"sites", pair.counts.sites},
          {"first_het", pair.counts.first_het},
          {"second_het", pair.counts.second_het},
          {"both_het", pair.counts.both_het},
          {"ibs0", pair.counts.ibs0},
          {"ibs0_rate", or_null(pair.ibs0_rate())},
          {"relation", name_of(pair.relation)},
          {"warning_kind", or_null(pair.finding)}};
}

Json json_of(const TrioQc& trio, std::span<const SampleQc> samples) {
  return {{"child", samples[trio.child].name},   {"father", samples[trio.father].name},
          {"mother", samples[trio.mother].name}, {"sites", trio.sites},
          {"mendelian_errors", trio.errors},     {"mendelian_error_rate", or_null(trio.error_rate())},
          {"new_mutations", trio.new_mutations}, {"father_ibs0", trio.father_ibs0},
          {"mother_ibs0", trio.mother_ibs0},     {"warning_kind", or_null(trio.finding)}};
}

Json json_of(const QcWarning& warning, std::span<const SampleQc> samples) {
  Json names = Json::array();
  for (const int sample : warning.samples) names.push_back(samples[sample].name);
  return {{"kind", name_of(warning.finding)}, {"samples", names}, {"text", warning.text}};
}

constexpr std::array<MultiQcColumn, 9> kSampleColumns = {{
    {"variants", "Variants", "Passing records where the sample has an ALT", "{:,.0f}"},
    {"missing_rate", "Missing", "The share of passing records without a call", "{:.2%}"},
    {"het_hom", "Het/hom", "Heterozygous calls for each homozygous ALT call", "{:.2f}"},
    {"ti_tv", "Ti/Tv", "Transitions for each transversion", "{:.2f}"},
    {"singletons", "Singletons", "ALTs of which the cohort has one copy", "{:,.0f}"},
    {"mendelian_errors", "Mendelian errors", "Confident calls that contradict those of the parents", "{:,.0f}"},
    {"mendelian_error_rate", "Error rate", "Mendelian errors for each site with an ALT in the trio", "{:.2%}"},
    {"new_mutations", "New mutations", "Calls with a DQ of 3 or more", "{:,.0f}"},
    {"warnings", "Warnings", "Duplicates and contradictions of the PED that name the sample", "{:,.0f}"},
}};

constexpr std::array<MultiQcColumn, 6> kPairColumns = {{
    {"kinship", "Kinship", "KING-robust: 0.5 for duplicates, 0.25 for the first degree", "{:.3f}"},
    {"expected_kinship", "PED kinship", "The kinship that the PED gives", "{:.3f}"},
    {"ibs0_rate", "IBS0", "The share of the SNPs at which the two share no allele", "{:.2%}"},
    {"sites", "SNPs", "The SNPs at which both have a confident call", "{:,.0f}"},
    {"relation", "Looks like", "What the genotypes show", "{}"},
    {"warning_kind", "Warning", "A duplicate, or a contradiction of the PED", "{}"},
}};

}  // namespace

std::string as_utf8(const std::string& text) {
  const auto dumped = [&](Json::error_handler_t bad_bytes) { return Json(text).dump(-1, ' ', false, bad_bytes); };
  if (dumped(Json::error_handler_t::ignore) == dumped(Json::error_handler_t::replace)) return text;
  std::string ascii;
  for (const char c : text)
    ascii += static_cast<u8>(c) < 0x80 ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<u8>(c));
  return ascii;
}

std::string qc_json(const QcResults& results) {
  const auto array_of = [&](const auto& items) {
    Json array = Json::array();
    for (const auto& item : items) array.push_back(json_of(item, results.samples));
    return array;
  };
  Json json = {{"version", kVersion},
               {"command", results.command_line},
               {"records", results.records},
               {"kinship_sites", results.markers},
               {"kinship_stretches", results.stretches},
               {"warnings_left_out", results.all_warnings - results.warnings.size()},
               {"pairs_left_out", results.listable_pairs - results.pairs.size()},
               {"warnings", array_of(results.warnings)},
               {"notes", results.notes},
               {"samples", Json::object()},
               {"trios", array_of(results.trios)}};
  for (const SampleQc& sample : results.samples) json["samples"][sample.name] = json_of(sample);
  json["pairs"] = array_of(results.pairs);
  return report::json_text(json);
}

std::string multiqc_samples(const QcResults& results) {
  std::vector<int> warnings(results.samples.size());
  for (const QcWarning& warning : results.warnings) {
    for (const int sample : warning.samples) ++warnings[sample];
  }
  const auto name_in_table = [&](int sample) { return multiqc_row_name(results.samples[sample].name, "/"); };
  Json rows = Json::object();
  for (int sample = 0; sample < size_of(results.samples); ++sample)
    (rows[name_in_table(sample)] = json_of(results.samples[sample]))["warnings"] = warnings[sample];
  for (const TrioQc& trio : results.trios) rows[name_in_table(trio.child)].update(json_of(trio, results.samples));
  return report::multiqc_file(
      {"plait_cohort_samples", "plait cohort: samples", "Counts over the passing records.", "Sample", kSampleColumns},
      std::move(rows));
}

std::string multiqc_pairs(const QcResults& results) {
  Json rows = Json::object();
  for (const PairQc& pair : results.pairs | std::views::take(kMostMultiQcPairs)) {
    // A cut in the first name would merge all pairs of that sample.
    const std::string name = results.samples[pair.first].name + " + " + results.samples[pair.second].name;
    rows[multiqc_row_name(name, "/._")] = json_of(pair, results.samples);
  }
  const std::string description =
      fmt::format("These are {} pairs: those with a warning, and then the most closely related.", rows.size());
  return report::multiqc_file({"plait_cohort_pairs", "plait cohort: pairs", description, "Pair", kPairColumns},
                              std::move(rows));
}

}  // namespace plait::joint
