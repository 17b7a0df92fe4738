#pragma once
// Calls each sample's genotype at one site, from its likelihoods, the cohort's priors and its family.

#include "callers/cohort/site_priors.hpp"

namespace plait::cohort {

struct GenotypeCall {
  std::span<const int> alleles;  ///< of the site, ascending; none if the sample has no data
  double error = 1;              ///< the posterior of the other genotypes
  bool used_relatives = false;
  std::optional<double> new_allele;  ///< for a child with both parents in the cohort: its posterior
  bool breaks_mendel = false;
};

struct SiteCalls {
  std::vector<GenotypeCall> samples;
  double quality = 0;        ///< QUAL
  double plain_quality = 0;  ///< before artefacts are weighed
};

/// `deleted` is by sample: how many of its chromosomes an earlier record deletes here, which then have no ALT. The
/// result has views into `evidence`.
SiteCalls genotype_site(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteLinkage& linkage,
                        std::span<const int> deleted);

}  // namespace plait::cohort
