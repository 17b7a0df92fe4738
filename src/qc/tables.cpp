#include "src/qc/tables.hpp"

#include <spdlog/fmt/fmt.h>

#include "src/io/text/table_cells.hpp"

namespace plait::qc {
namespace {

/// Calls `lines_of(name, contig)` for each contig that is reported, and then for their total.
std::string lines_by_contig(const Plan& plan, const Tally& tally, auto lines_of) {
  std::string text;
  for (const auto& [index, contig] : tally.contigs) {
    if (is_reported(plan, contig)) text += lines_of(plan.contigs[index].name, contig);
  }
  return text + lines_of("total", total_depths(plan, tally));
}

std::string cell(const std::string& text) { return text::spreadsheet_cell(text, '\t'); }

std::string region_titles() {
  return fmt::format("bases\tmean_depth\tmin_depth\tcallable_share\t{}\tgaps\n",
                     fmt::join(callable::kStateNames, "\t"));
}

// The share is rounded down, so that 1 means no gap.
std::string region_cells(const Plan& plan, const RegionTally& region) {
  constexpr double kDigits = 1e4;
  return fmt::format("{}\t{:.2f}\t{}\t{:.4f}\t{}\t{}\n", region.depths.length, region.depths.mean(), region.depths.min,
                     std::floor((kDigits * region.states.callable_share().value_or(0)) + 1e-9) / kDigits,
                     fmt::join(region.states.bases, "\t"), cell(gaps_text(plan, region)));
}

}  // namespace

std::string mosdepth_summary(const Plan& plan, const Tally& tally) {
  return "chrom\tlength\tbases\tmean\tmin\tmax\n" +
         lines_by_contig(plan, tally, [&](const std::string& name, const ContigTally& contig) {
           const Depths& depths = contig.depths;
           const std::string cells = fmt::format("\t{}\t{}\t{:.2f}\t{}\t{}\n", depths.length, depths.sum, depths.mean(),
                                                 depths.min, depths.max);
           return name + cells + (plan.targets.empty() ? "" : name + "_region" + cells);
         });
}

std::string mosdepth_distribution(const Plan& plan, const Tally& tally) {
  // As in mosdepth, the lines start where the share reaches this.
  constexpr double kLeastShare = 8e-5;
  return lines_by_contig(plan, tally, [](const std::string& name, const ContigTally& contig) {
    std::string text;
    u64 bases = 0;
    for (int depth = size_of(contig.histogram) - 1; depth >= 0; --depth) {
      bases += contig.histogram[depth];
      const double share = ratio(bases, contig.depths.length).value_or(0);
      if (share >= kLeastShare) text += fmt::format("{}\t{}\t{:.2f}\n", name, depth, share);
    }
    return text;
  });
}

std::string targets_table(const Plan& plan, const Tally& tally) {
  std::string text = "chrom\tstart\tend\tname\t" + region_titles();
  for (const auto& [name, hull, targets, region] : target_rows(plan, tally)) {
    text += fmt::format("{}\t{}\t{}\t{}\t{}", cell(plan.contigs[hull.contig].name), hull.range.begin, hull.range.end,
                        cell(name), region_cells(plan, region));
  }
  return text;
}

std::string genes_table(const Plan& plan, const Tally& tally) {
  std::string text = "name\ttargets\t" + region_titles();
  for (const auto& [name, hull, targets, region] : gene_rows(plan, tally))
    text += fmt::format("{}\t{}\t{}", cell(name), targets, region_cells(plan, region));
  return text;
}

}  // namespace plait::qc
