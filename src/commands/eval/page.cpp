
#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "plait/version.hpp"
#include "src/commands/eval/report_files.hpp"
#include "src/commands/eval/table.hpp"
#include "src/io/files/checksum.hpp"
#include "src/report/chart.hpp"
#include "src/report/html.hpp"

namespace plait::eval {
namespace {

using Cell = report::Table::Cell;

constexpr const char* kEvalStyle = R"(
.bar { display: inline-block; height: .8em; margin-right: .5em; background: #d55e00 }
.verdict { padding: .5em 1em; border-left: 4px solid } h3 + .scroll { margin-top: .5em }
.met { background: #e0f4ed; border-color: #009e73 } .unmet { background: #fbe7d9; border-color: #d55e00 }
.misses { font-size: .9em } .misses td, .misses th { padding: .25em .5em; white-space: normal }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25em 1.5em }
dt { font-weight: bold } dd { margin: 0; overflow-wrap: anywhere }
)";

Cell share(const std::optional<Estimate>& estimate, bool with_interval = false) {
  if (!estimate) return {"-", "-1"};
  const std::string value = fmt::format("{:.4f}", estimate->value);
  if (!with_interval) return {value, fmt::to_string(estimate->value)};
  return {fmt::format("<b>{}</b> <small>{:.4f} to {:.4f}</small>", value, estimate->low, estimate->high), value};
}

std::string headline(const Evaluation& evaluation) {
  report::Table table({"Type", "Filter", "Recall", "Precision", "F1", "Truth", "FN", "FP", "FP.gt", "FP.al"}, 2);
  for (const Filter filter : {kPass, kAll}) {
    for (const Type type : {kSnp, kIndel}) {
      const Counts c = evaluation.tally.of(filter, type);
      table.add_row(kTypeNames[type], kFilterNames[filter], share(c.recall(), true), share(c.precision(), true),
                    share(c.f1(), true), c.truth().all, c.truth_fn.all, c.query_fp.all, c.wrong_genotype,
                    c.wrong_allele);
    }
  }
  std::string markup = table.markup();
  markup += report::note(
      "Intervals are 95% Wilson intervals. Of the false positives, FP.gt have a true allele in "
      "the wrong genotype, and FP.al a wrong allele beside a missed one.");
  for (const std::string& remark : eval_remarks(evaluation)) markup += report::element("p", remark);
  return markup;
}

/// The precision-recall curves. Both axes end at 1. The recall axis spans five times the share of FNs, which shows the
/// bend, and the precision axis 1.2 times the largest share of FPs in view.
std::string curves(const Evaluation& evaluation, Type type) {
  report::Chart chart{{"recall", 0.98, 1}, {"precision", 0.999, 1}, {}};
  for (const Filter filter : kFilters) {
    const Counts whole = evaluation.tally.of(filter, type);
    const double recall = whole.recall().value_or(Estimate{}).value;
    chart.x.low = std::clamp(1 - (5 * (1 - recall)), 0.0, chart.x.low);
    std::vector<CurvePoint> points = evaluation.tally.curve(filter, type);
    points.push_back({0, whole});
    report::Series& series = chart.series.emplace_back(report::Series{std::string(kFilterNames[filter]), {}});
    for (const CurvePoint& point : points) {
      const auto x = point.counts.recall();
      const auto y = point.counts.precision();
      if (x && y) series.points.push_back({x->value, y->value, "every call"});
    }
  }
  for (report::Series& series : chart.series) {
    const auto shown =
        std::ranges::find_if(series.points, [&](const report::ChartPoint& p) { return p.x >= chart.x.low; });
    if (shown != series.points.begin()) series.points.erase(series.points.begin(), shown - 1);
    for (const report::ChartPoint& point : series.points)
      chart.y.low = std::clamp(1 - (1.2 * (1 - point.y)), 0.0, chart.y.low);
  }
  return "<div>" + report::element("h3", kTypeNames[type]) + report::draw(chart) + "</div>";
}

struct Part {
  std::string name;
  Type type;
  Counts counts;
};

std::string breakdown(const std::string& title, const std::vector<Part>& parts) {
  constexpr u64 kLongestBarPixels = 160;
  u64 most = 1;
  for (const Part& part : parts) most = std::max(most, part.counts.errors());
  report::Table table({title, "Type", "Errors", "Truth", "FN", "FP", "Recall", "Precision", "F1"}, 3);
  for (const auto& [name, type, c] : parts) {
    if (c.truth().all + c.query_fp.all == 0) continue;
    const std::string bar = fmt::format(R"(<span class="bar" style="width:{}px"></span>{})",
                                        kLongestBarPixels * c.errors() / most, c.errors());
    table.add_row(name, kTypeNames[type], Cell{bar, std::to_string(c.errors())}, c.truth().all, c.truth_fn.all,
                  c.query_fp.all, share(c.recall()), share(c.precision()), share(c.f1()));
  }
  return table.markup();
}

std::string by_stratum(const Evaluation& evaluation) {
  std::vector<Part> parts;
  for (const Type type : {kSnp, kIndel}) {
    for (int stratum = 1; stratum < size_of(evaluation.strata); ++stratum)
      parts.push_back({evaluation.strata[stratum].name, type, evaluation.tally.of(kPass, type, stratum)});
  }
  return breakdown("Stratum", parts);
}

std::string by_size(const Evaluation& evaluation) {
  constexpr std::array kKinds = {"complex, ", "deletion, ", "insertion, "};
  constexpr std::array kSizes = {"1 to 5", "6 to 15", "16 or more"};
  std::vector<Part> parts;
  for (int index = 0; index + 1 < size_of(kSubtypeNames); ++index) {
    parts.push_back({std::string(kKinds[index / 3]) + kSizes[index % 3], kIndel,
                     evaluation.tally.of(kPass, static_cast<Subtype>(index + 1))});
  }
  return breakdown("Size", parts);
}

std::string calibration(const Tally& tally) {
  constexpr double kHighestClaim = CalibrationBin::kWidth * CalibrationBin::kCount;
  const auto phred = [](double chance) { return -10 * std::log10(std::max(chance, 1e-10)); };
  report::Chart chart{{"claimed (Phred)", 0, kHighestClaim}, {"observed (Phred)", 0, kHighestClaim}, {}, true};
  report::Table table({"Claim", "Calls", "Wrong", "Claimed wrong"}, 1);
  for (const Claim claim : kClaims) {
    report::Series& series = chart.series.emplace_back(report::Series{std::string(kClaimNames[claim]), {}, false});
    for (int index = 0; index < CalibrationBin::kCount; ++index) {
      const CalibrationBin& bin = tally.claims[claim][index];
      const auto observed = estimate(static_cast<double>(bin.wrong), static_cast<double>(bin.calls));
      if (!observed) continue;
      const int from = index * CalibrationBin::kWidth;
      const std::string name = index + 1 < CalibrationBin::kCount
                                   ? fmt::format("{} {} to {}", series.name, from, from + CalibrationBin::kWidth - 1)
                                   : fmt::format("{} {} or more", series.name, from);
      series.points.push_back({phred(bin.claimed / static_cast<double>(bin.calls)), phred(observed->value),
                               fmt::format("{}: {} of {} wrong", name, bin.wrong, bin.calls), phred(observed->high),
                               phred(observed->low)});
      table.add_row(name, bin.calls, bin.wrong, Cell{fmt::format("{:.2f}", bin.claimed), fmt::to_string(bin.claimed)});
    }
  }
  return report::note(
             "GQ claims the genotype and QUAL the allele. Under the diagonal, calls are wrong more often than they "
             "claim. Bars are 95% intervals, and a bin without errors lies on the top edge.") +
         "<div class=\"row\">" + report::draw(chart) + table.markup() + "</div>";
}

Cell allele_cell(std::string_view text) {
  constexpr std::size_t kShown = 14;
  constexpr std::size_t kShownInTip = 500;
  const std::string shown = report::escaped(text.substr(0, kShown));
  if (text.size() <= kShown) return {shown, ""};
  return {fmt::format(R"(<span title="{}">{}&hellip;</span>)", report::escaped(text.substr(0, kShownInTip)), shown),
          ""};
}

Cell measure(float value) {
  return std::isnan(value) ? Cell{"-", "-1"} : Cell{fmt::to_string(value), fmt::to_string(value)};
}

/// Adds a row with the cells that the tables of FNs and FPs share, and then `more`.
template <class... Values>
void add_error(report::Table& table, const Evaluation& evaluation, const ListedError& error, const Values&... more) {
  const Call& call = *error.item.call;
  table.add_row(fmt::format("{}:{}", evaluation.contigs[error.contig].name, call.pos + 1),
                kTypeNames[error.item.traits.type()], allele_cell(call.allele(0)), allele_cell(alt_text(call)),
                genotype_text(call), more...);
}

std::string reason_text(const ListedError& error, const CallSet& query) {
  const Miss& miss = error.miss;
  std::string text(kMissReasonNames[static_cast<int>(miss.reason)]);
  if (miss.filter != 0)
    text += (miss.reason == MissReason::kFiltered ? ": " : ", filtered: ") + query.filters[miss.filter];
  if (miss.reason > MissReason::kOtherAllele && error.match_kind == MatchKind::kNearby) text += ", a false call nearby";
  return text;
}

std::string missed_variants(const Evaluation& evaluation) {
  report::Table table({"Place", "Type", "REF", "ALT", "GT", "Reason", "The query's record", "QUAL", "GQ", "Depth"}, 7);
  std::array<int, kMissReasonNames.size()> counts{};
  for (const ListedError& error : evaluation.tally.listed_errors) {
    if (error.item.side != kTruth) continue;
    const Miss& miss = error.miss;
    ++counts[static_cast<int>(miss.reason)];
    add_error(table, evaluation, error, reason_text(error, evaluation.sets[kQuery]), miss.record, measure(miss.quality),
              measure(miss.genotype_quality), measure(miss.depth));
  }
  std::vector<std::string> sums;
  for (int reason = 0; reason < size_of(counts); ++reason) {
    if (counts[reason] > 0) sums.push_back(fmt::format("{} {}", kMissReasonNames[reason], counts[reason]));
  }
  if (sums.empty()) return "";
  return report::element("h3", "Missed variants (FN)") +
         report::element("p", fmt::format("By reason: {}.", fmt::join(sums, ", "))) + "<div class=\"misses\">" +
         table.markup() + "</div>";
}

std::string false_calls(const Evaluation& evaluation) {
  constexpr std::array kTruthHas = {"nothing", "another allele", "another genotype"};
  report::Table table({"Place", "Type", "REF", "ALT", "GT", "The truth has", "QUAL", "GQ"}, 6);
  bool any = false;
  for (const ListedError& error : evaluation.tally.listed_errors) {
    if (error.item.side != kQuery) continue;
    any = true;
    add_error(table, evaluation, error, kTruthHas.at(static_cast<int>(error.match_kind)),
              measure(error.item.call->quality), measure(error.item.call->genotype_quality));
  }
  return any ? report::element("h3", "False calls (FP)") + table.markup() : "";
}

std::string listed_errors(const Evaluation& evaluation) {
  const Tally& tally = evaluation.tally;
  const u64 errors = tally.of(kPass, kSnp).errors() + tally.of(kPass, kIndel).errors();
  if (errors == 0) return report::element("p", "None.");
  const std::string cut = fmt::format("These are the first {} of {} errors. {}.vcf.gz has every record.",
                                      tally.listed_errors.size(), errors, evaluation.options.prefix);
  return (errors > tally.listed_errors.size() ? report::element("p class=\"warning\"", cut) : "") +
         missed_variants(evaluation) + false_calls(evaluation);
}

std::string f1_sentence(const Evaluation& evaluation, Type type) {
  const std::optional<Estimate> f1 = evaluation.tally.of(kPass, type).f1();
  const std::string_view name = kTypeNames[type];
  if (!f1) return fmt::format("There is no confident {}, and the required F1 is {}.", name, evaluation.min_f1(type));
  return fmt::format("The {} F1 is {:.6f}, {} the required {}.", name, f1->value,
                     evaluation.meets_min_f1(type) ? "which meets" : "under", evaluation.min_f1(type));
}

std::string f1_verdict(const Evaluation& evaluation) {
  if (evaluation.options.min_f1.empty()) return report::note("No verdict: --min-f1 was not given.");
  const bool met = evaluation.meets_min_f1(kSnp) && evaluation.meets_min_f1(kIndel);
  return fmt::format("<p class=\"verdict {}\"><b>{}</b> {} {}</p>\n", met ? "met" : "unmet",
                     met ? "Passed." : "Failed.", f1_sentence(evaluation, kSnp), f1_sentence(evaluation, kIndel));
}

/// The date, versions, command and input checksums that a validation record needs.
std::string run_record(const Evaluation& evaluation) {
  const EvalOptions& options = evaluation.options;
  std::string facts;
  const auto add = [&](std::string_view title, const std::string& text) {
    if (!text.empty()) facts += report::element("dt", title) + report::element("dd", text);
  };
  add("Date", evaluation.date);
  add("Compared by",
      fmt::format("plait {}{}, with htslib {}", kVersion,
                  options.commit.empty() ? "" : " (commit " + options.commit + ")", files::htslib_version()));
  for (const Side side : {kQuery, kTruth}) {
    const std::string programs = fmt::to_string(fmt::join(evaluation.sets[side].programs, "; "));
    add(side == kQuery ? "Query made by" : "Truth made by", programs.empty() ? "not named in its header" : programs);
  }
  add("Command", options.command_line);

  report::Table table({"Input", "MD5", "Path"}, 3);
  for (const auto& [role, path, md5] : evaluation.inputs)
    table.add_row(role, Cell{md5 ? "<code>" + *md5 + "</code>" : "none for a pipe or a URL", ""}, path);
  return "<dl>" + facts + "</dl>\n" + table.markup();
}

}  // namespace

std::string eval_page(const Evaluation& evaluation) {
  const CallSet& truth = evaluation.sets[kTruth];
  const CallSet& query = evaluation.sets[kQuery];
  std::string body =
      report::element("p", fmt::format("{} against {} in {}, over {} confident bases.", query.path, truth.sample,
                                       truth.path, evaluation.strata[0].confident_bases.value_or(0)));
  body += f1_verdict(evaluation) + headline(evaluation);
  if (evaluation.options.curves) {
    body += report::element("h2", "Precision and recall as " + evaluation.options.score_field + " falls");
    body += "<div class=\"row\">" + curves(evaluation, kSnp) + curves(evaluation, kIndel) + "</div>";
  }
  body += report::element("h2", "Errors of passing calls, by stratum") + by_stratum(evaluation);
  body += report::element("h2", "By indel size") + by_size(evaluation);
  body += report::element("h2", "Claimed and observed error rates") + calibration(evaluation.tally);
  body += report::element("h2", "The errors of passing calls") + report::note("Click a title to sort.") +
          listed_errors(evaluation);
  body += report::element("h2", "How this report was made") + run_record(evaluation);
  return report::page("Accuracy of " + query.sample, body, kEvalStyle);
}

}  // namespace plait::eval
