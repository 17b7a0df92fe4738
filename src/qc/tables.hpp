#pragma once
// The tab-separated files of one sample.

#include "src/qc/results.hpp"

namespace plait::qc {

std::string mosdepth_summary(const Plan& plan, const Tally& tally);
/// For each contig and in total, the share of the bases with at least each depth.
std::string mosdepth_distribution(const Plan& plan, const Tally& tally);

std::string targets_table(const Plan& plan, const Tally& tally);
std::string genes_table(const Plan& plan, const Tally& tally);

}  // namespace plait::qc
