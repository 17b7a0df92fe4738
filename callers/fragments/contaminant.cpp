#include "callers/fragments/contaminant.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "callers/fragments/preferences.hpp"

namespace plait::fragments {
namespace {

/// The contaminant's genotypes are made of this many haplotypes.
constexpr int kContaminantHaplotypes = 5;
/// The weight of a haplotype that only recombines the sample's events, against one of its chromosomes.
constexpr double kRecombinantWeight = 0.1;

/// A Polya urn, as in the coalescent: each of the contaminant's chromosomes copies the reference, one of the sample's
/// or its own first one, or else has the prior of its new events.
Wide prior_of(std::array<int, 2> pair, std::span<const int> members, std::span<const u64> haplotypes,
              const model::HaplotypePriors& priors) {
  u64 known = 0;
  for (const int member : members) known |= haplotypes[member];
  Wide prior((pair[0] == pair[1] ? 1.0 : 2.0) / ((size_of(members) + 1) * (size_of(members) + 2)));
  for (int draw = 0; draw < 2; ++draw) {
    const int h = pair[draw];
    const auto copies = std::ranges::count(members, h) + (h == 0 ? 1 : 0) + (draw == 1 && h == pair[0] ? 1 : 0);
    const u64 novel = haplotypes[h] & ~known;
    if (copies > 0) {
      prior *= Wide(static_cast<double>(copies));
    } else {
      prior *= novel == 0 ? Wide(kRecombinantWeight) : priors.of_haplotype(novel);
    }
  }
  return prior;
}

}  // namespace

// The second haplotype takes its half from what the first has left.
void Contaminant::mix(const Fragments& fragments, Mixtures& mixtures) const {
  mixtures.reset(fragments.count());
  if (fraction == 0) return;
  const double half = fraction / 2;
  mixtures.add(fragments.likelihoods()[haplotypes[0]], half);
  mixtures.add(fragments.likelihoods()[haplotypes[1]], half / (1 - half));
}

std::vector<int> ContaminatedLikelihoods::haplotypes_to_try(const Fragments& fragments, std::span<const int> members) {
  u64 own = bit(0);
  for (const int member : members) own |= bit(member);
  explained_.assign(1, fragments.count(), 0);
  find_best(fragments.likelihoods(), own, explained_[0]);
  preferring_.resize(set_words(fragments.count()));
  std::array<int, kMaxHaplotypes> counts{};
  for (int h = 1; h < fragments.haplotypes(); ++h) {
    find_favouring(fragments.likelihoods()[h], explained_[0], explained_.rows(), kDecisiveRatio, preferring_);
    counts[h] = has_bit(own, h) ? fragments.count() + 1 : count_fragments(preferring_);
  }
  std::vector<int> haplotypes(fragments.haplotypes());
  std::iota(haplotypes.begin(), haplotypes.end(), 0);
  std::ranges::sort(haplotypes.begin() + 1, haplotypes.end(), {}, [&](int h) { return std::pair(-counts[h], h); });
  haplotypes.resize(std::min(fragments.haplotypes(), kContaminantHaplotypes));
  return haplotypes;
}

Contaminant ContaminatedLikelihoods::compute(const ScoredWindow& window, const HaplotypeGenotypes& genotypes,
                                             const Fragments& fragments, const model::HaplotypePriors& priors,
                                             std::span<const Wide> genotype_priors, double fraction,
                                             std::span<Wide> likelihoods) {
  /// A term under this share of its genotype's sum so far is skipped, before its prior is computed.
  const Wide skipped(1e-4);
  const int pure_best = std::ranges::max(std::views::iota(0, genotypes.count()), {}, [&](int genotype) {
    return genotype_priors[genotype] * likelihoods[genotype];
  });
  const std::vector<int> tried = haplotypes_to_try(fragments, genotypes.members(pure_best));
  std::ranges::fill(likelihoods, Wide());
  with_one_.resize(genotypes.count());
  Contaminant best;
  Wide best_posterior;
  for (std::size_t second = 0; second < tried.size(); ++second) {
    for (std::size_t first = 0; first <= second; ++first) {
      Contaminant contaminant{fraction, {tried[first], tried[second]}};
      contaminant.mix(fragments, mixtures_);
      genotype_likelihoods(fragments, genotypes.members(), with_one_, &mixtures_);
      for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
        if (with_one_[genotype] < likelihoods[genotype] * skipped) continue;
        contaminant.prior = prior_of(contaminant.haplotypes, genotypes.members(genotype), window.haplotypes, priors);
        const Wide term = contaminant.prior * with_one_[genotype];
        likelihoods[genotype] += term;
        const Wide posterior = genotype_priors[genotype] * term;
        if (posterior > best_posterior) std::tie(best, best_posterior) = std::pair(contaminant, posterior);
      }
    }
  }
  return best;
}

}  // namespace plait::fragments
