#pragma once

#include <span>
#include <vector>

#include "callers/fragments/fragments.hpp"
#include "callers/genotype/sites.hpp"

namespace plait::genotype {

/// A fragment that covers a site, represented by the first of its reads that does.
struct AlleleSupport {
  static constexpr int kUndecided = -1;

  int fragment = 0;
  int allele = kUndecided;  ///< an index into the record's alleles
  ReadSummary read;
  ReadAtEvent at_event;
  bool fits = true;  ///< false if the read fits every haplotype so badly that GATK would drop it
};

/// Lists all fragments that cover a site, in order. `alleles` are those of the site's alleles that the record lists.
void find_support(const ScoredWindow& window, const fragments::Fragments& fragments, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support);

/// Assigns undecided fragments to the extra alleles, `alleles[first_extra]` onwards, that `support` was found without.
void support_extra_alleles(const fragments::Fragments& fragments, const Site& site, std::span<const int> alleles,
                           int first_extra, std::span<AlleleSupport> support);

}  // namespace plait::genotype
