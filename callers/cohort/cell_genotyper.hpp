#pragma once
// Genotypes a cohort in one cell. This is the one model behind `joint`, and behind `call` with several samples.

#include "callers/cohort/cohort_sites.hpp"

namespace plait::cohort {

/// Gets the records of one of the sites, on any thread.
using SiteConsumer = std::function<void(int site, std::vector<Variant> records)>;

/// `sites` are from `find_sites`, and each sample has a block for each. Sites that start before the cell give no
/// record.
void genotype_cell(const Cohort& cohort, const Cell& cell, std::span<const CohortSite> sites,
                   std::span<const SampleGvcf> samples, const ForEach& for_each, const SiteConsumer& take);

}  // namespace plait::cohort
