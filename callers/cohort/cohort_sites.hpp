#pragma once
// Merges the samples' records into sites: one for each position where a record lists a plausible allele.

#include "callers/cohort/cohort.hpp"
#include "callers/records/forced_sites.hpp"
#include "plait/detail/types/read.hpp"
#include "plait/detail/types/sample_gvcf.hpp"

namespace plait::cohort {

struct SiteAllele {
  /// Trimmed by `minimal_allele`, so that all samples spell the allele alike. Both are empty for REF.
  std::string ref;
  std::string alt;
  double prior = 0;      ///< that a sample alone is heterozygous for it
  double frequency = 0;  ///< a first guess, from each record's genotype with the best likelihood
  int carriers = 0;      ///< the samples whose reads alone suggest it
  bool is_forced = false;
  /// Its diploid carriers together have it in far too few of their reads, as with an error that recurs in many samples.
  bool is_unbalanced = false;

  /// The bases that it deletes, for a site at `pos`.
  [[nodiscard]] Range deleted(int pos) const { return {pos + size_of(alt), pos + size_of(ref)}; }
};

struct CohortSite {
  Range range;                      ///< of the longest REF
  std::vector<SiteAllele> alleles;  ///< REF first, and neither `*` nor <NON_REF>
  int cut_alleles = 0;              ///< called in some sample, but past the limit on alleles
  const records::ForcedSite* forced = nullptr;

  /// The index of a record's ALT among `alleles`, or -1. The record must start at the site.
  [[nodiscard]] int index_of(const Variant& record, int allele) const;
  [[nodiscard]] bool has_only_snps() const;
};

struct Cell {
  int contig = 0;
  Range range;
  RefView ref;  ///< the cell and its halo on both sides. It has no bases if there is no reference
  std::span<const records::ForcedSite> forced;
};

/// The sites that start in the cell or reach into it, in order. Only `records` of each sample is used.
std::vector<CohortSite> find_sites(const Cohort& cohort, const Cell& cell, std::span<const SampleGvcf> samples);

/// The alleles of the genotype with the lowest PL, or none if the call has no PL.
std::vector<int> best_by_likelihood(const SampleCall& call, int alleles);

}  // namespace plait::cohort
