#pragma once
// Turns one site of a genotyped window into a VCF record.

#include <span>
#include <vector>

#include "callers/genotype/allele_support.hpp"
#include "callers/genotype/window_genotypes.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// A record, with what it was made from.
struct SiteRecord {
  int site = 0;
  genotype::Alleles alleles;  ///< the site's alleles that the record lists
  int extra_alleles = 0;      ///< how many at the end of `alleles` only a gVCF lists
  std::vector<genotype::AlleleSupport> support;
  Variant record;
  bool varies = false;  ///< an ALT is called

  [[nodiscard]] SampleCall& call() { return record.samples[0]; }
  [[nodiscard]] const SampleCall& call() const { return record.samples[0]; }
  [[nodiscard]] int vcf_alleles() const { return size_of(alleles) - extra_alleles; }
};

/// Caps the GQ of an uncalled site by its PLs, as in a reference block. The prior holds for a random position, but this
/// one was picked for its evidence.
void drop_prior_from_quality(SampleCall& call);

/// The alleles that the reads support well, but that are not called.
genotype::Alleles rejected_alleles(const genotype::WindowGenotypes& genotyped, int site);

/// `alleles` start with REF, and a called allele that they omit counts as REF. If none of their ALTs is called, GT
/// shows the rejected ones. `extra_alleles` follow and change no other AD or PL. Any <NON_REF> comes last.
SiteRecord make_record(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped,
                       const genotype::GenotyperSettings& settings, int site, std::span<const int> alleles,
                       bool has_non_ref, std::span<const int> extra_alleles = {});

/// The draft's record with <NON_REF> appended. It must be a call without <NON_REF> or allele-specific annotations.
Variant with_non_ref(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft);

/// The same without annotations and the PLs of <NON_REF>.
SiteRecord make_call(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped, int site,
                     std::span<const int> alleles, bool has_non_ref, std::span<const int> extra_alleles);

}  // namespace plait::records
