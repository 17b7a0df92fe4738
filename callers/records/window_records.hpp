#pragma once
// Decides which records a genotyped window gives, and which alleles they list.

#include <span>
#include <vector>

#include "callers/genotype/window_genotypes.hpp"
#include "callers/records/forced_sites.hpp"

namespace plait::records {

/// kCallsOnly is enough to tell which bases are callable: a gVCF record may then lack AD, PL and annotations.
enum class GvcfDetail : u8 { kWhole, kCallsOnly };

/// Appends the window's records to `vcf`, in order. Each `forced` site where some haplotype varies gets one, marked as
/// forced and ending with <NON_REF>. `gvcf`, unless null, gets the same calls, never joined into MNPs, and the
/// plausible uncalled alleles, all with <NON_REF>. Sites may be added to `genotyped`.
void make_records(const ScoredWindow& window, genotype::WindowGenotypes& genotyped,
                  const genotype::GenotyperSettings& settings, std::span<const ForcedSite> forced,
                  std::vector<Variant>& vcf, std::vector<Variant>* gvcf, GvcfDetail detail = GvcfDetail::kWhole);

}  // namespace plait::records
