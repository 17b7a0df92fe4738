#include "src/qc/page.hpp"

#include <spdlog/fmt/fmt.h>

#include <ranges>

#include "plait/version.hpp"
#include "src/report/chart.hpp"
#include "src/report/html.hpp"

namespace plait::qc {
namespace {

using learning::Finding;
using report::decimal_cell;
using report::element;
using report::percent_cell;

/// A larger cohort's page has only its warnings, and the charts of this many samples.
constexpr std::size_t kMostSamplesInFull = 12;
constexpr int kWorstTargets = 30;
constexpr double kHeadroom = 1.08;

std::string verdicts_part(const Results& results) {
  constexpr std::array kClasses = {R"(p class="verdict met")", R"(p class="verdict open")",
                                   R"(p class="verdict unmet")"};
  std::string warnings;
  std::string others;
  for (const SampleResults& sample : results.samples) {
    for (const auto& [level, kind, text] : all_findings(results.plan, sample))
      (level == Finding::Level::kWarning ? warnings : others) +=
          element(kClasses[static_cast<int>(level)], sample.name + ": " + text + ".");
  }
  if (results.samples.size() <= kMostSamplesInFull) return warnings + others;
  return warnings.empty() ? element(kClasses[0], "No sample has a warning.") : warnings;
}

std::string overview_part(const Results& results) {
  report::Table table({"Sample", "Sex", "Mean depth", "Callable %", "Contamination %", "Variants", "Ti/Tv", "Het/hom"},
                      2);
  for (const SampleResults& sample : results.samples) {
    const VariantTally& variants = sample.tally.variants;
    table.add_row(
        sample.name, sex_of(sample.checks), decimal_cell(total_depths(results.plan, sample.tally).depths.mean(), 1),
        percent_cell(sample.tally.states.callable_share()), percent_cell(sample.checks.contamination_fraction()),
        variants.records, decimal_cell(ratio(variants.transitions, variants.transversions), 2),
        decimal_cell(ratio(variants.het, variants.hom_alt), 2));
  }
  return table.markup();
}

/// The first contigs of each stretch of the chart that has room for a name.
std::vector<report::ChartPoint> contig_marks(const Plan& plan) {
  constexpr double kBinsPerLetter = 3;
  constexpr std::size_t kMostLetters = 24;
  std::vector<report::ChartPoint> marks;
  double free_from = 0;
  for (int part = 0; part < size_of(plan.parts); ++part) {
    const int contig = plan.parts[part].contig;
    const double bin = kChartBins * ratio(plan.bases_before[part], plan.bases_before.back()).value_or(0);
    if ((part > 0 && plan.parts[part - 1].contig == contig) || bin < free_from) continue;
    std::string_view name = std::string_view(plan.contigs[contig].name).substr(0, kMostLetters);
    if (name.size() > 3 && name.starts_with("chr")) name.remove_prefix(3);
    free_from = bin + (kBinsPerLetter * (size_of(name) + 0.5));
    if (free_from <= kChartBins + kBinsPerLetter) marks.push_back({bin, 0, std::string(name)});
  }
  return marks;
}

std::string genome_chart(const Plan& plan, const Tally& tally) {
  constexpr double kMostTimesMedian = 3;
  constexpr int kWidth = 1030;
  report::Chart chart{{plan.targets.empty() ? "contigs" : "targets, end to end, by contig", 0, kChartBins},
                      {"mean depth", 0, 1},
                      {{"", {}}},
                      false,
                      kWidth};
  std::vector<double> covered;
  for (const auto& [bin, depths] : tally.chart) {
    chart.series[0].points.push_back({bin + 0.5, depths.mean(), ""});
    if (depths.sum > 0) covered.push_back(depths.mean());
  }
  std::ranges::sort(covered);
  if (!covered.empty())
    chart.y.high = kHeadroom * std::min(covered.back(), kMostTimesMedian * covered[covered.size() / 2]);
  return report::draw(chart, contig_marks(plan));
}

std::string histogram_chart(const ContigTally& total) {
  constexpr double kShownShare = 0.995;
  constexpr int kMostPoints = 150;
  const std::span<const u64> histogram = total.histogram;
  const u64 covered = histogram.empty() ? 0 : total.depths.length - histogram[0];
  int last = 0;
  for (u64 bases = 0; last + 1 < size_of(histogram) && ratio(bases, covered) < kShownShare;) bases += histogram[++last];
  const int step = (last / kMostPoints) + 1;
  report::Chart chart{{"depth", 0, last + 1.0}, {"% of the bases with reads", 0, 1e-3}, {{"", {}}}};
  for (int depth = 1; depth <= last; depth += step) {
    u64 bases = 0;
    for (const u64 count : histogram | std::views::drop(depth) | std::views::take(step)) bases += count;
    const double percent = 100 * ratio(bases, covered).value_or(0);
    chart.series[0].points.push_back({static_cast<double>(depth), percent, ""});
    chart.y.high = std::max(chart.y.high, kHeadroom * percent);
  }
  return report::draw(chart);
}

std::string balance_chart(const VariantTally& variants) {
  report::Chart chart{{"allele balance: ALT % of AD", 0, 100}, {"called SNPs", 0, 1}, {{"", {}}}};
  for (int step = 0; step <= kBalanceSteps; ++step) {
    const auto count = static_cast<double>(variants.balance[step]);
    chart.series[0].points.push_back({100.0 * step / kBalanceSteps, count, ""});
    chart.y.high = std::max(chart.y.high, kHeadroom * count);
  }
  return report::draw(chart);
}

std::string states_table(const StateCounts& states) {
  report::Table table({"State", "Bases", "%"}, 1);
  for (std::size_t state = 0; state < states.bases.size(); ++state)
    table.add_row(callable::kStateNames[state], states.bases[state],
                  percent_cell(ratio(states.bases[state], states.total())));
  return table.markup();
}

std::string libraries_table(const SampleResults& sample, u64 length) {
  report::Table table({"Library", "Mean depth", "Reads", "Duplicates %"}, 1);
  for (int index = 0; index < size_of(sample.libraries); ++index) {
    const callable::LibraryCounts counts = sample.tally.library(index);
    table.add_row(sample.libraries[index], decimal_cell(ratio(counts.bases, length), 1), counts.reads,
                  percent_cell(ratio(counts.duplicates, counts.reads)));
  }
  return table.markup();
}

std::string worst_targets_part(const Plan& plan, const Tally& tally) {
  std::vector<RegionRow> rows = target_rows(plan, tally);
  std::erase_if(rows, [](const RegionRow& row) { return row.tally.gaps.empty(); });
  if (rows.empty()) return "";
  std::ranges::stable_sort(rows, {}, [](const RegionRow& row) { return row.tally.states.callable_share(); });
  report::Table table({"Name", "Target", "Main reason", "Callable %", "Bases not callable", "Mean depth"}, 3);
  for (const auto& [name, hull, targets, region] : rows | std::views::take(kWorstTargets)) {
    const auto& bases = region.states.bases;
    table.add_row(name, region_text(plan, hull),
                  callable::kStateNames[std::max_element(bases.begin() + 1, bases.end()) - bases.begin()],
                  percent_cell(region.states.callable_share()), region.states.total() - bases[0],
                  decimal_cell(region.depths.mean(), 1));
  }
  return element("h3", "The worst targets") +
         report::note(fmt::format("{} of {} targets have a gap. The table of targets says where each lies.",
                                  rows.size(), plan.targets.size())) +
         table.markup();
}

std::string sample_part(const Plan& plan, const SampleResults& sample) {
  const ContigTally total = total_depths(plan, sample.tally);
  const auto side_by_side = [](const std::string& left, const std::string& right) {
    return "<div class=\"row\"><div>" + left + "</div><div>" + right + "</div></div>\n";
  };
  return element("h2", sample.name) + element("h3", "Depth along the genome") + genome_chart(plan, sample.tally) +
         side_by_side(element("h3", "Histogram of depth") + histogram_chart(total),
                      element("h3", "Allele balance") + balance_chart(sample.tally.variants)) +
         report::note(
             "A clean diploid sample has allele balances near 50% and at 100%. Contamination moves the second peak "
             "down.") +
         worst_targets_part(plan, sample.tally) +
         side_by_side(element("h3", "Bases") + states_table(sample.tally.states),
                      element("h3", "Libraries") + libraries_table(sample, total.depths.length));
}

}  // namespace

std::string page_of(const Results& results) {
  std::string body = verdicts_part(results) + element("h2", "Summary") + overview_part(results);
  std::vector<const SampleResults*> shown;
  shown.reserve(results.samples.size());
  for (const SampleResults& sample : results.samples) shown.push_back(&sample);
  if (shown.size() > kMostSamplesInFull) {
    std::ranges::stable_partition(shown, [&](const SampleResults* sample) {
      return all_findings(results.plan, *sample)[0].level == Finding::Level::kWarning;
    });
    shown.resize(kMostSamplesInFull);
    body += report::note(
        fmt::format("The charts below are of {} samples, with those that have a warning first.", shown.size()));
  }
  for (const SampleResults* sample : shown) body += sample_part(results.plan, *sample);
  body += element("h2", "How this report was made") +
          report::note(fmt::format("plait {}: {}", kVersion, results.command_line));
  return report::page(results.samples.size() == 1 ? "Quality of " + results.samples[0].name : "Quality of the samples",
                      body, std::string(report::kVerdictStyle) + "h3 { margin: 1.2em 0 .3em }");
}

}  // namespace plait::qc
