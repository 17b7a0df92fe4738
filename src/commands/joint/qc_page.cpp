#include "src/commands/joint/qc_page.hpp"

#include <spdlog/fmt/fmt.h>

#include <ranges>

#include "plait/version.hpp"
#include "src/report/chart.hpp"
#include "src/report/html.hpp"

namespace plait::joint {
namespace {

constexpr int kMostWarningsOnPage = 50;
/// All pairs of kMostSamplesForAllPairs samples fit.
constexpr int kMostPairsOnPage = 5000;

using report::decimal_cell;
using report::percent_cell;

report::Table::Cell finding_cell(Finding finding) {
  std::string text(name_of(finding));
  std::ranges::replace(text, '_', ' ');
  return {text.empty() ? "" : report::element("b", text), ""};
}

std::string verdicts_part(const QcResults& results) {
  std::string markup;
  if (results.warnings.empty()) {
    markup = report::element(R"(p class="verdict met")", results.has_pedigree
                                                             ? "No duplicate and no contradiction of the PED was found."
                                                             : "No duplicate was found. There is no PED to check.");
  }
  for (const QcWarning& warning : results.warnings | std::views::take(kMostWarningsOnPage))
    markup += report::element(R"(p class="verdict unmet")", warning.text);
  if (results.all_warnings > kMostWarningsOnPage) {
    markup += report::element("p", fmt::format("These are the first {} of {} warnings. The JSON file has {}.",
                                               kMostWarningsOnPage, results.all_warnings, results.warnings.size()));
  }
  for (const std::string& note : results.notes) markup += report::element(R"(p class="warning")", note);
  return markup;
}

std::string samples_part(const QcResults& results) {
  report::Table table({"Sample", "Variants", "Missing %", "Het", "Hom ALT", "Het/hom", "Ti/Tv", "Singletons",
                       fmt::format("GQ {} %", kConfidentGq)},
                      1);
  for (const SampleQc& sample : results.samples) {
    table.add_row(sample.name, sample.variants, percent_cell(sample.missing_rate()), sample.het, sample.hom_alt,
                  decimal_cell(sample.het_hom(), 2), decimal_cell(sample.ti_tv(), 2), sample.singletons,
                  percent_cell(sample.confident_rate()));
  }
  return report::element("h2", "Samples") +
         report::note("A singleton is an ALT of which the cohort has one copy. Click a title to sort.") +
         table.markup();
}

std::string kinship_chart(std::span<const PairQc> pairs, std::span<const SampleQc> samples) {
  constexpr double kLowestKinshipDrawn = -0.5;
  constexpr double kMarginFactor = 1.05;
  report::Chart chart{{"IBS0 (% of SNPs)", 0, 1},
                      {"kinship", -0.05, 0.55},
                      {{"other pairs", {}, false}, {"warning", {}, false}, {"PED relatives", {}, false}}};
  for (const PairQc& pair : pairs) {
    const std::optional<double> kinship = pair.counts.kinship();
    if (!kinship) continue;
    const double ibs0 = 100 * pair.ibs0_rate().value_or(0);
    chart.x.high = std::max(chart.x.high, kMarginFactor * ibs0);
    chart.y.low = std::clamp(kMarginFactor * *kinship, kLowestKinshipDrawn, chart.y.low);
    const int by_pedigree = pair.expected > 0 ? 2 : 0;
    chart.series[pair.finding == Finding::kNone ? by_pedigree : 1].points.push_back(
        {ibs0, *kinship, samples[pair.first].name + " and " + samples[pair.second].name});
  }
  return report::draw(chart);
}

std::string pairs_part(const QcResults& results) {
  if (results.samples.size() < 2) return "";
  const std::span pairs = std::span(results.pairs).first(std::min(size_of(results.pairs), kMostPairsOnPage));
  std::string markup = report::element("h2", "Kinship");
  markup += report::note(fmt::format(
      "Measured at {} SNPs. Kinship is 0.5 for duplicates, 0.25 for siblings and for parent and child, 0.125 for the "
      "second degree, and 0 or less for strangers. IBS0 is where two samples share no allele. Parent and child have "
      "almost none.",
      results.markers));
  if (results.samples.size() > kMostSamplesForAllPairs) {
    markup += report::note(
        fmt::format("Of the {} pairs that look related or that the PED relates, {} are shown. The JSON file has {}.",
                    results.listable_pairs, pairs.size(), results.pairs.size()));
  }
  if (pairs.empty()) return markup;
  markup += kinship_chart(pairs, results.samples) + report::element("h2", "Related pairs");
  report::Table table({"Sample", "Sample", "Looks like", "Warning", "Kinship", "PED kinship", "IBS0 %", "SNPs"}, 4);
  bool any = false;
  for (const PairQc& pair : pairs) {
    if (pair.expected == 0 && (pair.relation == Relation::kTooFewSites || pair.relation == Relation::kUnrelated))
      continue;
    any = true;
    table.add_row(results.samples[pair.first].name, results.samples[pair.second].name, name_of(pair.relation),
                  finding_cell(pair.finding), decimal_cell(pair.counts.kinship(), 3), decimal_cell(pair.expected, 3),
                  percent_cell(pair.ibs0_rate()), static_cast<u64>(pair.counts.sites));
  }
  return markup + (any ? table.markup() : report::element("p", "No pair is known to be related."));
}

std::string trios_part(const QcResults& results) {
  if (results.trios.empty()) return "";
  report::Table table({"Child", "Father", "Mother", "Warning", "Sites", "Errors", "Errors %", "New mutations",
                       "IBS0, father", "IBS0, mother"},
                      4);
  for (const TrioQc& trio : results.trios) {
    table.add_row(results.samples[trio.child].name, results.samples[trio.father].name,
                  results.samples[trio.mother].name, finding_cell(trio.finding), trio.sites, trio.errors,
                  percent_cell(trio.error_rate()), trio.new_mutations, static_cast<u64>(trio.father_ibs0),
                  static_cast<u64>(trio.mother_ibs0));
  }
  return report::element("h2", "Trios") +
         report::note(
             "Sites are those where one of the three has an ALT. At a Mendelian error, three confident calls "
             "contradict each other before the pedigree is used. A likely new mutation has a DQ of 3 or more, and is "
             "usually an error too.") +
         table.markup();
}

}  // namespace

std::string qc_page(const QcResults& results) {
  std::string body = report::element("p", fmt::format("Samples: {}. Trios: {}. Passing records: {}.",
                                                      results.samples.size(), results.trios.size(), results.records));
  body += verdicts_part(results) + samples_part(results) + pairs_part(results) + trios_part(results);
  body += report::element("h2", "How this report was made");
  body += report::note(fmt::format("plait {}: {}", kVersion, results.command_line));
  return report::page("Quality of the cohort", body, report::kVerdictStyle);
}

}  // namespace plait::joint
