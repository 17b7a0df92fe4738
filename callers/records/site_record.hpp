#pragma once
// One site of a weighed window, as a record.

#include <span>
#include <vector>

#include "callers/genotype/allele_support.hpp"
#include "callers/genotype/window_genotypes.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// A record, with what it was made from.
struct SiteRecord {
  int site = 0;
  std::vector<int> alleles;  ///< the site's alleles that the record lists
  int extra_alleles = 0;     ///< how many of those, at the end, only a gVCF lists
  std::vector<genotype::AlleleSupport> support;
  Variant record;
  bool varies = false;  ///< some sample is called with an ALT

  [[nodiscard]] int own_alleles() const { return size_of(alleles) - extra_alleles; }
};

/// The alleles that some sample's reads support well, and that no sample is called with.
std::vector<int> rejected_alleles(const genotype::WindowGenotypes& genotyped, int site);

/// `alleles` begin with the reference, and a called one that they lack counts as that. If none of them is called, the
/// record shows the rejected ones among them. `extra_alleles` follow them and leave their AD and PL as they are. If
/// `has_non_ref`, kNonRefAllele comes last.
SiteRecord make_record(const ScoredWindow& window, const genotype::WindowGenotypes& genotyped,
                       const genotype::GenotyperSettings& settings, int site, std::vector<int> alleles,
                       bool has_non_ref, std::span<const int> extra_alleles = {});

/// A called record that lacks kNonRefAllele and annotations by allele, as it is with the first.
Variant with_non_ref(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft);

}  // namespace plait::records
