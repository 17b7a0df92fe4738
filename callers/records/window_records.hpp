#pragma once
// Which records a weighed window gives, and which alleles they list.

#include <span>
#include <vector>

#include "callers/genotype/window_genotypes.hpp"
#include "callers/records/forced_sites.hpp"

namespace plait::records {

/// Appends the window's records to `vcf`, in order. Each of the `forced` sites that some haplotype varies at gets one,
/// which is marked as forced and ends with kNonRefAllele. `gvcf`, unless null, gets the same calls, never joined to
/// MNPs, and the weak candidates, all with kNonRefAllele. It may add sites to `genotyped`.
void make_records(const ScoredWindow& window, genotype::WindowGenotypes& genotyped,
                  const genotype::GenotyperSettings& settings, std::span<const ForcedSite> forced,
                  std::vector<Variant>& vcf, std::vector<Variant>* gvcf);

}  // namespace plait::records
