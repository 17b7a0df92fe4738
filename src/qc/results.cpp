#include "src/qc/results.hpp"

#include <spdlog/fmt/fmt.h>

#include <ranges>

namespace plait::qc {
namespace {

using learning::Finding;

/// A target with a lower callable share has failed.
constexpr double kFailedShare = 0.5;

Finding of_targets(const Plan& plan, const Tally& tally) {
  constexpr int kMostNamed = 5;
  int count = 0;
  int complete = 0;
  std::vector<std::string> failed;
  for (const RegionRow& row : target_rows(plan, tally)) {
    if (row.tally.states.is_absent()) continue;
    ++count;
    const double share = row.tally.states.callable_share().value_or(0);
    complete += share == 1 ? 1 : 0;
    if (share < kFailedShare) failed.push_back(row.name + (row.name.empty() ? "" : " ") + region_text(plan, row.hull));
  }
  if (failed.empty()) {
    return {complete == count ? Finding::Level::kFine : Finding::Level::kUnknown, "targets",
            fmt::format("{} of {} targets are callable at every base", complete, count)};
  }
  return {Finding::Level::kWarning, "targets",
          fmt::format("{} of {} targets are less than half callable, so variants there may be missed: {}{}",
                      failed.size(), count, fmt::join(failed | std::views::take(kMostNamed), ", "),
                      failed.size() > kMostNamed ? " and others" : "")};
}

}  // namespace

std::vector<RegionRow> target_rows(const Plan& plan, const Tally& tally) {
  std::vector<RegionRow> rows;
  for (const auto& [interval, name] : plan.targets) {
    RegionRow& row = rows.emplace_back(RegionRow{name, interval, 1, {}});
    const Range parts = plan.parts_over(interval);
    for (int part = parts.begin; part < parts.end; ++part) row.tally.add(tally.parts.at(part));
  }
  return rows;
}

std::vector<RegionRow> gene_rows(const Plan& plan, const Tally& tally) {
  std::vector<RegionRow> rows;
  std::vector<int> parts_done;  // by row
  std::map<std::string_view, int> by_name;
  for (const auto& [interval, name] : plan.targets) {
    if (name.empty() || name == ".") continue;
    const auto [found, is_new] = by_name.emplace(name, size_of(rows));
    if (is_new) {
      rows.push_back({name, interval, 0, {}});
      parts_done.push_back(0);
    }
    RegionRow& row = rows[found->second];
    ++row.targets;
    if (interval.contig == row.hull.contig) row.hull.range = row.hull.range.hull(interval.range);
    const Range parts = plan.parts_over(interval);
    int& next = parts_done[found->second];
    for (next = std::max(next, parts.begin); next < parts.end; ++next) row.tally.add(tally.parts.at(next));
  }
  return rows;
}

std::string region_text(const Plan& plan, Interval interval) {
  return fmt::format("{}:{}-{}", plan.contigs[interval.contig].name, interval.range.begin + 1, interval.range.end);
}

std::string gaps_text(const Plan& plan, const RegionTally& region) {
  std::vector<std::string> texts;
  for (const auto& [contig, gap] : region.gaps | std::views::take(kMostListedGaps))
    texts.push_back(fmt::format("{} {}", region_text(plan, {contig, gap.range}), callable::name_of(gap.state)));
  if (region.gaps.size() > kMostListedGaps) texts.emplace_back("...");
  return fmt::format("{}", fmt::join(texts, "; "));
}

ContigTally total_depths(const Plan& plan, const Tally& tally) {
  ContigTally total;
  for (const auto& [index, contig] : tally.contigs) {
    if (is_reported(plan, contig)) total.add(contig);
  }
  return total;
}

std::string sex_of(const model::SampleChecks& checks) {
  const std::optional<model::Karyotype> karyotype = checks.karyotype();
  const std::optional<bool> is_male = karyotype ? karyotype->is_male() : std::nullopt;
  if (!is_male) return "unknown";
  return *is_male ? "male" : "female";
}

// A low share is no warning, since an exome or a shallow genome is meant to have one.
std::vector<Finding> coverage_findings(const Plan& plan, const Tally& tally) {
  constexpr double kUsualShare = 0.9;
  const double share = tally.states.callable_share().value_or(0);
  const bool has_unread_contig =
      std::ranges::any_of(tally.contigs, [&](const auto& entry) { return !is_reported(plan, entry.second); });
  std::vector<Finding> findings = {
      {share >= kUsualShare ? Finding::Level::kFine : Finding::Level::kUnknown, "callable",
       fmt::format("{:.1f}% of the bases other than N are callable, and {} is {:.1f}", std::floor(1000 * share) / 10,
                   has_unread_contig ? "the mean depth of the contigs with reads" : "their mean depth",
                   total_depths(plan, tally).mean_without_n())}};
  if (!plan.targets.empty()) findings.push_back(of_targets(plan, tally));
  return findings;
}

std::vector<Finding> all_findings(const Plan& plan, const SampleResults& sample) {
  std::vector<Finding> findings = sample.findings;
  std::ranges::move(coverage_findings(plan, sample.tally), std::back_inserter(findings));
  std::ranges::stable_partition(findings,
                                [](const Finding& finding) { return finding.level == Finding::Level::kWarning; });
  return findings;
}

}  // namespace plait::qc
