#pragma once

#include <span>
#include <vector>

#include "callers/fragments.hpp"
#include "callers/sites.hpp"

namespace plait {

/// A fragment counts for an allele that explains it this much better than the next: 10^0.2, as in GATK's AD.
inline constexpr double kDecisiveRatio = 1.585;

/// A fragment that covers a site, seen through the first of its reads that does.
struct Support {
  static constexpr int kUndecided = -1;

  int fragment = 0;
  int allele = kUndecided;  ///< among the record's alleles
  ReadSummary read;
  Sighting sighting;
  bool fits = true;  ///< whether GATK would keep the read: one that fits no haplotype it drops
};

/// For each of the site's alleles, the best of `likelihoods` on the haplotypes that have it.
std::array<double, kMaxHaplotypes> best_by_allele(std::span<const double> likelihoods, const Site& site);

/// Sets `read` and `sighting` from the first of `reads` that covers one of `events`. False if none does.
bool sight(const ScoredWindow& window, Range reads, u64 events, Support& support);

/// All fragments over a site, in order. `alleles` are the site's alleles that the record lists.
void find_support(const ScoredWindow& window, const Fragments& fragments, int samples, const Site& site,
                  std::span<const int> alleles, std::vector<Support>& support);

}  // namespace plait
