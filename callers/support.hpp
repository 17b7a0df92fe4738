#pragma once

#include <span>
#include <vector>

#include "callers/fragments.hpp"
#include "callers/sites.hpp"

namespace plait {

/// A fragment that covers a site, seen through the first of its reads that does.
struct Support {
  static constexpr int kUndecided = -1;

  int fragment = 0;
  int allele = kUndecided;  ///< among the record's alleles
  ReadSummary read;
  Sighting sighting;
};

/// All fragments over a site, in order. `alleles` are the site's alleles that the record lists.
void find_support(const ScoredWindow& window, const Fragments& fragments, int samples, const Site& site,
                  std::span<const int> alleles, std::vector<Support>& support);

}  // namespace plait
