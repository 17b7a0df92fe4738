#pragma once

#include <span>
#include <vector>

#include "callers/genotype/fragments.hpp"
#include "callers/genotype/sites.hpp"

namespace plait::genotype {

/// A fragment counts for an allele that explains it this much better than the next: 10^0.2, as in GATK's AD.
inline constexpr double kDecisiveRatio = 1.585;

/// A fragment that covers a site, seen through the first of its reads that does.
struct AlleleSupport {
  static constexpr int kUndecided = -1;

  int fragment = 0;
  int allele = kUndecided;  ///< among the record's alleles
  ReadSummary read;
  ReadAtEvent at_event;
  bool fits = true;  ///< whether GATK would keep the read: one that fits no haplotype it drops
};

/// For each of the site's alleles, the best of `likelihoods` on the haplotypes that have it. They lie in `room`.
inline std::span<double> best_by_allele(std::span<const double> likelihoods, const Site& site,
                                        std::array<double, kMaxHaplotypes>& room) {
  for (int h = 0; h < size_of(likelihoods); ++h) room[site.allele_of[h]] = likelihoods[h];
  for (int h = 0; h + 1 < size_of(likelihoods); ++h)
    room[site.allele_of[h]] = std::max(room[site.allele_of[h]], likelihoods[h]);
  return std::span(room).first(site.allele_count);
}

/// Sets `read` and `at_event` from the first of `reads` that covers one of `events`. False if none does.
inline bool find_read_at(const ScoredWindow& window, const Fragments& fragments, int fragment, u64 events,
                         AlleleSupport& support) {
  // GATK asks for 1e-8 of a likelihood that it has divided by the length of a haplotype, about 300.
  constexpr double kLeastFit = 3e-6;
  const Range reads = fragments.reads(fragment);
  for (int read = reads.begin; read < reads.end && events != 0; ++read) {
    support.read = window.reads[read];
    const u64 covered = fragments.covered(read) & events;
    if (covered == 0) continue;
    support.at_event = window.at_events[(read * window.events.size()) + lowest_bit(covered)];
    support.fits = fragments.best_likelihood(read) >= kLeastFit;
    return true;
  }
  return false;
}

/// All fragments over a site, in order. `alleles` are the site's alleles that the record lists.
void find_support(const ScoredWindow& window, const Fragments& fragments, int samples, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support);

/// `support` was found for the first `own` of `alleles`. Fragments that favour none of those may favour a later one.
void support_extra_alleles(const Fragments& fragments, const Site& site, std::span<const int> alleles, int own,
                           std::span<AlleleSupport> support);

}  // namespace plait::genotype
