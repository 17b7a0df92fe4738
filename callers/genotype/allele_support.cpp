#include "callers/genotype/allele_support.hpp"

#include <algorithm>
#include <array>

namespace plait::genotype {
namespace {

int favoured_allele(std::span<const double> likelihoods, const Site& site, std::span<const int> alleles) {
  std::array<double, kMaxHaplotypes> buffer;
  const std::span<const double> best = best_by_allele(likelihoods, site, buffer);
  int winner = 0;
  double first = 0;
  double second = 0;
  for (int index = 0; index < size_of(alleles); ++index) {
    const double likelihood = best[alleles[index]];
    winner = likelihood > first ? index : winner;
    second = std::max(second, std::min(first, likelihood));
    first = std::max(first, likelihood);
  }
  return first > kDecisiveRatio * second ? winner : AlleleSupport::kUndecided;
}

}  // namespace

void find_support(const ScoredWindow& window, const Fragments& fragments, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support) {
  u64 events = 0;
  for (const int allele : alleles) events |= site.is_alternate(allele) ? site.alleles[allele] : 0;
  if (events == 0) events = site.events | site.spanning;
  support.clear();
  support.reserve(fragments.count());
  for (int fragment = 0; fragment < fragments.count(); ++fragment) {
    AlleleSupport found;
    if (!find_read_at(window, fragments, fragment, events, found)) continue;
    found.fragment = fragment;
    found.allele = favoured_allele(fragments.likelihoods(fragment), site, alleles);
    support.push_back(found);
  }
}

void support_extra_alleles(const Fragments& fragments, const Site& site, std::span<const int> alleles, int first_extra,
                           std::span<AlleleSupport> support) {
  for (AlleleSupport& one : support) {
    if (one.allele != AlleleSupport::kUndecided) continue;
    const int allele = favoured_allele(fragments.likelihoods(one.fragment), site, alleles);
    if (allele >= first_extra) one.allele = allele;
  }
}

}  // namespace plait::genotype
