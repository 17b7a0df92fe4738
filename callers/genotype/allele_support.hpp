#pragma once

#include <span>
#include <vector>

#include "callers/genotype/fragments.hpp"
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

/// For each of the site's alleles, the best likelihood among the haplotypes that have it. The result is in `buffer`.
inline std::span<double> best_by_allele(std::span<const double> likelihoods, const Site& site,
                                        std::array<double, kMaxHaplotypes>& buffer) {
  for (int h = 0; h < size_of(likelihoods); ++h) buffer[site.allele_of[h]] = likelihoods[h];
  for (int h = 0; h + 1 < size_of(likelihoods); ++h)
    buffer[site.allele_of[h]] = std::max(buffer[site.allele_of[h]], likelihoods[h]);
  return std::span(buffer).first(site.allele_count);
}

/// Fills in `support` from the fragment's first read that covers one of `events`. Returns false if none does.
inline bool find_read_at(const ScoredWindow& window, const Fragments& fragments, int fragment, u64 events,
                         AlleleSupport& support) {
  // GATK requires 1e-8, after dividing the likelihood by the haplotype's length of about 300.
  constexpr double kMinReadLikelihood = 3e-6;
  const Range reads = fragments.reads(fragment);
  for (int read = reads.begin; read < reads.end && events != 0; ++read) {
    support.read = window.reads[read];
    const u64 covered = fragments.covered(read) & events;
    if (covered == 0) continue;
    support.at_event = window.at_events[(read * window.events.size()) + lowest_bit(covered)];
    support.fits = fragments.best_likelihood(read) >= kMinReadLikelihood;
    return true;
  }
  return false;
}

/// Lists all fragments that cover a site, in order. `alleles` are those of the site's alleles that the record lists.
void find_support(const ScoredWindow& window, const Fragments& fragments, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support);

/// Assigns undecided fragments to the extra alleles, `alleles[first_extra]` onwards, that `support` was found without.
void support_extra_alleles(const Fragments& fragments, const Site& site, std::span<const int> alleles, int first_extra,
                           std::span<AlleleSupport> support);

}  // namespace plait::genotype
