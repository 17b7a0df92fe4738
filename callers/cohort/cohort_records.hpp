#pragma once
// Turns a site's calls into records. Annotations are merged from the samples' own, as GenotypeGVCFs merges them.

#include "callers/cohort/site_genotyper.hpp"

namespace plait::cohort {

/// By sample: how many of its chromosomes the earlier records delete at a site, and the lowest GQ of those calls.
struct DeletedCopies {
  std::vector<int> copies;
  std::vector<int> qualities;
};

/// The site's record, if an ALT is called or force-called, and then one for the alleles that were only rejected or
/// overruled.
std::vector<Variant> records_of(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteCalls& calls,
                                const DeletedCopies& deleted);

}  // namespace plait::cohort
