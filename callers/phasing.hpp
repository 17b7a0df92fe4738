#pragma once

#include <span>
#include <vector>

#include "callers/haplotype_sets.hpp"
#include "callers/support.hpp"
#include "plait/detail/variant.hpp"

namespace plait {

/// A record of the window, with what it was made from.
struct CalledSite {
  const Site* site = nullptr;
  std::vector<int> alleles;  ///< the site's alleles that the record lists
  std::vector<Support> support;
};

/// Phases a diploid sample's heterozygous calls as its `chosen` set has them. A phase set goes on from one to the
/// next if a fragment shows both and the other phase has a posterior under 1%. `records` matches `sites`.
void phase_sample(std::span<const CalledSite> sites, const HaplotypeSets& sets, int sample, int chosen,
                  std::span<Variant> records);

}  // namespace plait
