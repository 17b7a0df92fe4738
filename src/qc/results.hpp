#pragma once
// All that the files of --qc are written from.

#include "src/learning/findings.hpp"
#include "src/qc/plan.hpp"
#include "src/qc/tally.hpp"

namespace plait::qc {

struct SampleResults {
  std::string name;
  std::vector<std::string> libraries;
  model::SampleChecks checks;
  std::vector<learning::Finding> findings;  ///< of the learning pass
  Tally tally;
};

struct Results {
  std::string command_line;
  std::string settings;  ///< those that change records, as a VCF header has them
  Plan plan;
  std::vector<SampleResults> samples;
};

/// A target, or all targets of one name.
struct RegionRow {
  std::string name;
  Interval hull;  ///< of a gene, on its first contig
  int targets = 1;
  RegionTally tally;
};

std::vector<RegionRow> target_rows(const Plan& plan, const Tally& tally);
/// In the order of their first targets. Where a gene's targets overlap, a base counts once.
std::vector<RegionRow> gene_rows(const Plan& plan, const Tally& tally);

/// Positions count from 1 here.
std::string region_text(const Plan& plan, Interval interval);
std::string gaps_text(const Plan& plan, const RegionTally& region);

/// Whether depths are reported for the contig. Without targets, those without reads are left out, as in mosdepth.
inline bool is_reported(const Plan& plan, const ContigTally& contig) {
  return !plan.targets.empty() || contig.depths.sum > 0;
}
ContigTally total_depths(const Plan& plan, const Tally& tally);

/// male, female or unknown.
std::string sex_of(const model::SampleChecks& checks);

/// What the counts say of the sample's coverage.
std::vector<learning::Finding> coverage_findings(const Plan& plan, const Tally& tally);
/// Those and the findings of the learning pass, with the warnings first.
std::vector<learning::Finding> all_findings(const Plan& plan, const SampleResults& sample);

}  // namespace plait::qc
