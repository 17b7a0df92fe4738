#include "callers/genotype/contaminant.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "callers/genotype/allele_support.hpp"

namespace plait::genotype {
namespace {

/// The contaminant's genotypes are made of this many haplotypes.
constexpr int kContaminantHaplotypes = 5;
/// The weight of a haplotype that only recombines the sample's events, against one of its chromosomes.
constexpr double kRecombinantWeight = 0.1;

/// The reference, the members of the pure sample's best genotype, and those that most fragments prefer to them.
std::vector<int> haplotypes_to_try(const Fragments& fragments, std::span<const int> members, int count) {
  std::vector<int> preferring(count);
  for (int fragment = 0; fragment < fragments.count(); ++fragment) {
    const std::span<const double> likelihoods = fragments.likelihoods(fragment);
    const double least = kDecisiveRatio * std::max(likelihoods[0], best_among(likelihoods, members));
    for (int h = 0; h < count; ++h) preferring[h] += likelihoods[h] > least ? 1 : 0;
  }
  for (const int member : members) preferring[member] = fragments.count() + 1;
  std::vector<int> haplotypes(count);
  std::iota(haplotypes.begin(), haplotypes.end(), 0);
  std::ranges::stable_sort(haplotypes.begin() + 1, haplotypes.end(), std::greater(),
                           [&](int h) { return preferring[h]; });
  haplotypes.resize(std::min(count, kContaminantHaplotypes));
  return haplotypes;
}

/// A Polya urn, as in the coalescent: each of the contaminant's chromosomes copies the reference, one of the sample's
/// or its own first one, or else has the prior of its new events.
double log10_prior_of(std::array<int, 2> pair, std::span<const int> members, std::span<const u64> haplotypes,
                      const model::HaplotypePriors& priors) {
  u64 known = 0;
  for (const int member : members) known |= haplotypes[member];
  double log10 = pair[0] == pair[1] ? 0 : std::log10(2);
  for (int draw = 0; draw < 2; ++draw) {
    const int h = pair[draw];
    const auto copies = std::ranges::count(members, h) + (h == 0 ? 1 : 0) + (draw == 1 && h == pair[0] ? 1 : 0);
    const u64 novel = haplotypes[h] & ~known;
    const double if_new = novel == 0 ? std::log10(kRecombinantWeight) : priors.log10_of_haplotype(novel);
    log10 += (copies > 0 ? std::log10(copies) : if_new) - std::log10(size_of(members) + 1 + draw);
  }
  return log10;
}

}  // namespace

Contaminant ContaminatedLikelihoods::compute(const ScoredWindow& window, const HaplotypeGenotypes& genotypes,
                                             const Fragments& fragments, const model::HaplotypePriors& priors,
                                             std::span<const double> log10_priors, double fraction,
                                             std::vector<double>& log10s) {
  /// A term this many powers of ten under its genotype's sum so far is skipped, before its prior is computed.
  constexpr double kLog10SkippedTerm = 4;
  const int pure_best = std::ranges::max(std::views::iota(0, genotypes.count()), {},
                                         [&](int genotype) { return log10_priors[genotype] + log10s[genotype]; });
  const std::vector<int> tried = haplotypes_to_try(fragments, genotypes.members(pure_best), size_of(window.haplotypes));
  mixtures_.resize(fragments.count());
  sums_.assign(genotypes.count(), {});
  Contaminant best;
  double best_posterior = -std::numeric_limits<double>::infinity();
  for (std::size_t second = 0; second < tried.size(); ++second) {
    for (std::size_t first = 0; first <= second; ++first) {
      Contaminant contaminant{fraction, {tried[first], tried[second]}};
      for (int fragment = 0; fragment < fragments.count(); ++fragment)
        mixtures_[fragment] = contaminant.mixture(fragments, fragment);
      likelihoods_.compute_with_mixtures(genotypes, fragments, mixtures_, {}, with_one_);
      for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
        if (with_one_[genotype] < sums_[genotype].value() - kLog10SkippedTerm) continue;
        contaminant.log10_prior =
            log10_prior_of(contaminant.haplotypes, genotypes.members(genotype), window.haplotypes, priors);
        sums_[genotype].add(contaminant.log10_prior + with_one_[genotype]);
        const double posterior = log10_priors[genotype] + contaminant.log10_prior + with_one_[genotype];
        if (posterior > best_posterior) std::tie(best, best_posterior) = std::pair(contaminant, posterior);
      }
    }
  }
  std::ranges::transform(sums_, log10s.begin(), &Log10Sum::value);
  return best;
}

}  // namespace plait::genotype
