#include "callers/support.hpp"

#include <algorithm>
#include <array>

namespace plait {
namespace {

/// GATK asks for 1e-8 of a likelihood that it has divided by the length of a haplotype, about 300.
constexpr double kLeastFit = 3e-6;

int favoured_allele(std::span<const double> likelihoods, const Site& site, std::span<const int> alleles) {
  const std::array<double, kMaxHaplotypes> best = best_by_allele(likelihoods, site);
  const auto winner = std::ranges::max_element(alleles, {}, [&](int allele) { return best[allele]; });
  const bool decisive = std::ranges::all_of(
      alleles, [&](int allele) { return allele == *winner || best[*winner] > kDecisiveRatio * best[allele]; });
  return decisive ? static_cast<int>(winner - alleles.begin()) : Support::kUndecided;
}

}  // namespace

std::array<double, kMaxHaplotypes> best_by_allele(std::span<const double> likelihoods, const Site& site) {
  std::array<double, kMaxHaplotypes> best{};
  for (int h = 0; h < size_of(likelihoods); ++h) {
    best[site.allele_of[h]] = std::max(best[site.allele_of[h]], likelihoods[h]);
  }
  return best;
}

bool sight(const ScoredWindow& window, Range reads, u64 events, Support& support) {
  for (int read = reads.begin; read < reads.end; ++read) {
    for (u64 left = events; left != 0; left &= left - 1) {
      support.sighting = window.sightings[(read * window.events.size()) + std::countr_zero(left)];
      support.read = window.reads[read];
      if (!support.sighting.covered) continue;
      const std::size_t haplotypes = window.haplotypes.size();
      support.fits = std::ranges::max(window.likelihoods.subspan(read * haplotypes, haplotypes)) >= kLeastFit;
      return true;
    }
  }
  return false;
}

void find_support(const ScoredWindow& window, const Fragments& fragments, int samples, const Site& site,
                  std::span<const int> alleles, std::vector<Support>& support) {
  u64 events = 0;
  for (const int allele : alleles) events |= site.is_alternate(allele) ? site.alleles[allele] : 0;
  if (events == 0) events = site.events | site.spanning;
  support.clear();
  for (int fragment = 0; fragment < fragments.of_sample(samples - 1).end; ++fragment) {
    Support found;
    if (!sight(window, fragments.reads(fragment), events, found)) continue;
    found.fragment = fragment;
    found.allele = favoured_allele(fragments.likelihoods(fragment), site, alleles);
    support.push_back(found);
  }
}

}  // namespace plait
