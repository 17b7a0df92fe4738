#include "src/commands/eval/report_files.hpp"

#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "plait/version.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::eval {
namespace {

using Json = nlohmann::ordered_json;

/// Each row maps column names to values. An undefined value, such as a ratio with denominator 0, is null.
using Rows = std::vector<Json>;

Json ratio(u64 count, u64 of) { return of == 0 ? Json() : Json(static_cast<double>(count) / static_cast<double>(of)); }
Json value_of(const std::optional<Estimate>& estimate) { return estimate ? Json(estimate->value) : Json(); }
template <class Value>
Json value_of(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

struct RowName {
  Filter filter;
  Type type;
  std::string_view subtype = "*";
  int stratum = 0;
  Json threshold = "*";
};

Json row_of(const Evaluation& evaluation, const RowName& name, const Counts& counts) {
  const Stratum& stratum = evaluation.strata[name.stratum];
  Json row = {{"Type", kTypeNames[name.type]},
              {"Subtype", name.subtype},
              {"Subset", stratum.name},
              {"Filter", kFilterNames[name.filter]},
              {"Genotype", "*"},
              {"QQ.Field", evaluation.options.score_field},
              {"QQ", name.threshold},
              {"METRIC.Recall", value_of(counts.recall())},
              {"METRIC.Precision", value_of(counts.precision())},
              {"METRIC.Frac_NA", ratio(counts.query_unk.all, counts.query().all)},
              {"METRIC.F1_Score", value_of(counts.f1())},
              {"FP.gt", counts.wrong_genotype},
              {"FP.al", counts.wrong_allele},
              {"Subset.Size", value_of(stratum.bases)},
              {"Subset.IS_CONF.Size", value_of(stratum.confident_bases)},
              {"Subset.Level", 0}};
  const auto add = [&](const std::string& title, const Records& records) {
    row[title] = records.all;
    row[title + ".ti"] = records.transitions;
    row[title + ".tv"] = records.transversions;
    row[title + ".het"] = records.het;
    row[title + ".homalt"] = records.hom_alt;
    row[title + ".TiTv_ratio"] = ratio(records.transitions, records.transversions);
    row[title + ".het_hom_ratio"] = ratio(records.het, records.hom_alt);
  };
  add("TRUTH.TOTAL", counts.truth());
  add("TRUTH.TP", counts.truth_tp);
  add("TRUTH.FN", counts.truth_fn);
  add("QUERY.TOTAL", counts.query());
  add("QUERY.TP", counts.query_tp);
  add("QUERY.FP", counts.query_fp);
  add("QUERY.UNK", counts.query_unk);
  return row;
}

Json total_row(const Evaluation& evaluation, Filter filter, Type type, int stratum = 0) {
  return row_of(evaluation, {filter, type, "*", stratum}, evaluation.tally.of(filter, type, stratum));
}

/// A subset of the columns of the extended table.
Rows summary_rows(const Evaluation& evaluation) {
  Rows rows;
  for (const Type type : kTypes) {
    for (const Filter filter : kFilters) {
      const Json full = total_row(evaluation, filter, type);
      Json& row = rows.emplace_back();
      for (const char* column :
           {"Type", "Filter", "TRUTH.TOTAL", "TRUTH.TP", "TRUTH.FN", "QUERY.TOTAL", "QUERY.FP", "QUERY.UNK", "FP.gt",
            "FP.al", "METRIC.Recall", "METRIC.Precision", "METRIC.Frac_NA", "METRIC.F1_Score", "TRUTH.TOTAL.TiTv_ratio",
            "QUERY.TOTAL.TiTv_ratio", "TRUTH.TOTAL.het_hom_ratio", "QUERY.TOTAL.het_hom_ratio"}) {
        row[column] = full.at(column);
      }
    }
  }
  return rows;
}

Rows extended_rows(const Evaluation& evaluation) {
  Rows rows;
  for (int stratum = 0; stratum < size_of(evaluation.strata); ++stratum) {
    for (const Filter filter : kFilters) {
      for (const Type type : kTypes) rows.push_back(total_row(evaluation, filter, type, stratum));
      for (int subtype = 1; subtype < size_of(kSubtypeNames); ++subtype) {
        rows.push_back(row_of(evaluation, {filter, kIndel, kSubtypeNames[subtype], stratum},
                              evaluation.tally.of(filter, static_cast<Subtype>(subtype), stratum)));
      }
    }
  }
  return rows;
}

void add_curve(const Evaluation& evaluation, Filter filter, Type type, Rows& rows) {
  const std::vector<CurvePoint> points = evaluation.tally.curve(filter, type);
  for (const CurvePoint& point : std::views::reverse(points))
    rows.push_back(row_of(evaluation, {filter, type, "*", 0, point.threshold}, point.counts));
}

std::string csv_of(const Rows& rows) {
  std::string csv;
  for (const auto& column : rows.front().items()) csv += column.key() + ",";
  csv.back() = '\n';
  for (const Json& row : rows) {
    for (const Json& value : row) {
      if (value.is_string()) csv += text::spreadsheet_cell(value.get<std::string>(), ',');
      if (value.is_number_integer()) csv += std::to_string(value.get<i64>());
      if (value.is_number_float()) csv += fmt::format("{:.6f}", value.get<double>());
      csv += ',';
    }
    csv.back() = '\n';
  }
  return csv;
}

/// hap.py's JSON stores a table column by column.
Json table_of(const char* name, const Rows& rows) {
  Json columns = Json::array();
  for (const auto& column : rows.front().items()) {
    Json values = Json::array();
    for (const Json& row : rows) values.push_back(row.at(column.key()));
    const char* type = column.value().is_number_integer() ? "int64" : "double";
    columns.push_back({{"id", column.key()},
                       {"label", column.key()},
                       {"type", column.value().is_string() ? "string" : type},
                       {"values", values}});
  }
  return {{"id", name}, {"label", name}, {"type", "Table"}, {"data", columns}};
}

/// Names from input files need not be UTF-8, so invalid bytes are replaced.
std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string summary_csv(const Evaluation& evaluation) { return csv_of(summary_rows(evaluation)); }
std::string extended_csv(const Evaluation& evaluation) { return csv_of(extended_rows(evaluation)); }

std::string curve_csv(const Evaluation& evaluation, Filter filter, Type type) {
  Rows rows(1, total_row(evaluation, filter, type));
  add_curve(evaluation, filter, type, rows);
  return csv_of(rows);
}

std::string all_curves_csv(const Evaluation& evaluation) {
  Rows rows = extended_rows(evaluation);
  if (!evaluation.options.curves) return csv_of(rows);
  for (const Type type : kTypes) {
    for (const Filter filter : kFilters) add_curve(evaluation, filter, type, rows);
  }
  return csv_of(rows);
}

std::string metrics_json(const Evaluation& evaluation) {
  const Tally& tally = evaluation.tally;
  Json calibration;
  for (const Claim claim : kClaims) {
    Json& bins = calibration[std::string(kClaimNames[claim])];
    for (int from = 0; const CalibrationBin& bin : tally.claims[claim]) {
      bins.push_back({{"from", from}, {"calls", bin.calls}, {"wrong", bin.wrong}, {"claimed_wrong", bin.claimed}});
      from += CalibrationBin::kWidth;
    }
  }
  return text_of(
      {{"name", "plait eval"},
       {"version", kVersion},
       {"metrics",
        {table_of("summary.metrics", summary_rows(evaluation)), table_of("all.metrics", extended_rows(evaluation))}},
       {"phasing", {{"pairs", tally.phased_pairs}, {"switches", tally.switches}}},
       {"too_complex", {{"clusters", tally.complex_clusters}, {"records", tally.complex_records}}},
       {"symbolic", {{"truth", evaluation.sets[kTruth].symbolic}, {"query", evaluation.sets[kQuery].symbolic}}},
       {"calibration", calibration}},
      -1);
}

std::string run_info_json(const Evaluation& evaluation) {
  const EvalOptions& options = evaluation.options;
  const Json arguments = {{"truth", options.truth},
                          {"query", options.query},
                          {"truth_sample", evaluation.sets[kTruth].sample},
                          {"query_sample", evaluation.sets[kQuery].sample},
                          {"ref", options.reference},
                          {"fp_bedfile", options.confident},
                          {"locations", options.locations},
                          {"targets_bedfile", options.targets},
                          {"regions_bedfile", options.restriction},
                          {"strat_tsv", options.strata_table},
                          {"roc", options.score_field},
                          {"pass_only", options.pass_only},
                          {"reports_prefix", options.prefix},
                          {"do_roc", options.curves},
                          {"fixchr", options.add_chr},
                          {"min_f1", options.min_f1}};
  Json inputs = Json::array();
  for (const InputFile& file : evaluation.inputs)
    inputs.push_back({{"role", file.role}, {"path", file.path}, {"md5", value_of(file.md5)}});
  return text_of({{"name", "plait eval"},
                  {"version", kVersion},
                  {"runInfo", Json::array({{{"key", "commandline"}, {"value", options.command_line}}})},
                  {"final_args", arguments},
                  {"timestamp", evaluation.date},
                  {"inputs", inputs}},
                 2);
}

}  // namespace

std::vector<Report> reports(const EvalOptions& options) {
  std::vector<Report> all = {{".summary.csv", summary_csv},       {".extended.csv", extended_csv},
                             {".roc.all.csv.gz", all_curves_csv}, {".runinfo.json", run_info_json},
                             {".metrics.json.gz", metrics_json},  {".html", eval_page}};
  if (!options.curves) return all;
  for (const Type type : kTypes) {
    for (const Filter filter : kFilters) {
      all.push_back({fmt::format(".roc.Locations.{}{}.csv.gz", kTypeNames[type], filter == kPass ? ".PASS" : ""),
                     [=](const Evaluation& evaluation) { return curve_csv(evaluation, filter, type); }});
    }
  }
  return all;
}

}  // namespace plait::eval
