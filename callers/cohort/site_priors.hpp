#pragma once
// The prior of a sample's genotype at a site, from the other samples' allele frequencies and haplotypes.

#include "callers/cohort/allele_frequency.hpp"
#include "callers/cohort/linkage.hpp"

namespace plait::cohort {

/// What a cell's linkage says about a site.
struct SiteLinkage {
  const Linkage* linkage = nullptr;  ///< null if the site is genotyped on its own
  std::vector<int> nodes;            ///< by allele: its index in `linkage`, or -1. It may be empty
};

class SitePriors {
 public:
  /// The arguments must outlive this.
  SitePriors(const Cohort& cohort, const SiteEvidence& evidence, const SiteLinkage& linkage);

  /// The priors that follow use no reads of these samples at this site.
  void leave_out(std::span<const int> samples);

  /// Sets the prior of each genotype. `sample` is -1 for someone who was not sequenced.
  void find(int sample, int ploidy, bool with_linkage, std::vector<double>& priors) const;
  /// The allele's frequency in the population.
  [[nodiscard]] double frequency(int allele) const;

  /// The Phred posterior that no sample has an ALT.
  [[nodiscard]] double quality() const;

 private:
  void find_copies(int allele, int sample, bool with_linkage, std::span<double> by_copies) const;

  const SiteEvidence* evidence_;
  const SiteLinkage* linkage_;
  std::vector<AlleleFrequency> frequencies_;  ///< by ALT; none if the samples are independent
  std::vector<AlleleFrequency::Weights> weights_;
};

}  // namespace plait::cohort
