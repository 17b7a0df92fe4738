#pragma once
// Which records a weighed window gives, and which alleles they list.

#include <span>
#include <vector>

#include "callers/genotype/window_genotypes.hpp"
#include "callers/records/forced_sites.hpp"

namespace plait {

/// What a window is asked for besides its calls.
struct WindowRequest {
  std::span<const int> ploidies;  ///< by sample; empty for that of the settings
  /// Those that some haplotype varies at get a record that is marked as given and ends with kNonRefAllele.
  std::span<const ForcedSite> forced;
  /// Gets the calls, never joined, and the weak candidates, all with kNonRefAllele.
  std::vector<Variant>* gvcf = nullptr;
  std::span<const CopyNumberEvidence> copies;  ///< by sample, or empty
};

/// Appends to `records`, in order. It may add sites to `genotyped`.
void write_records(const ScoredWindow& window, WindowGenotypes& genotyped, const GenotyperSettings& settings,
                   const WindowRequest& request, std::vector<Variant>& records);

}  // namespace plait
