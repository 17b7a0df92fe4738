#pragma once
// Genotype likelihoods of a sample whose reads include those of another diploid individual (docs/model.md,
// "Contamination"). The contaminant's own genotype is summed over.

#include "callers/fragments/sample_window.hpp"

namespace plait::fragments {

/// The contaminant's likeliest genotype beside the sample's. The search for artefacts starts from it.
struct Contaminant {
  double fraction = 0;  ///< of the fragments
  std::array<int, 2> haplotypes{};
  Wide prior{1};

  /// Sets `mixtures` to the contaminant's effect alone.
  template <LaneGroup Lanes>
  PLAIT_HD void mix(Lanes lanes, const Fragments& fragments, const Mixtures& mixtures) const {
    mixtures.reset(lanes);
    if (fraction == 0) return;
    // The second haplotype takes its half from what the first has left.
    const double half = fraction / 2;
    mixtures.add(lanes, fragments.likelihoods()[haplotypes[0]], half);
    mixtures.add(lanes, fragments.likelihoods()[haplotypes[1]], half / (1 - half));
  }
};

/// A Polya urn, as in the coalescent: each of the contaminant's chromosomes copies the reference, one of the sample's
/// or its own first one, or else has the prior of its new events.
PLAIT_OUTLINED inline Wide contaminant_prior(const SampleWindow& sample, std::array<int, 2> pair, int genotype) {
  /// The weight of a haplotype that only recombines the sample's events, against one of its chromosomes.
  constexpr double kRecombinantWeight = 0.1;
  const std::span<const int> members = sample.genotypes.members(genotype);
  u64 known = 0;
  for (const int member : members) known |= sample.window->haplotypes[member];
  Wide prior((pair[0] == pair[1] ? 1.0 : 2.0) / ((size_of(members) + 1) * (size_of(members) + 2)));
  for (int draw = 0; draw < 2; ++draw) {
    const int h = pair[draw];
    int copies = static_cast<int>(h == 0) + static_cast<int>(draw == 1 && h == pair[0]);
    for (const int member : members) copies += static_cast<int>(member == h);
    const u64 novel = sample.window->haplotypes[h] & ~known;
    if (copies > 0) {
      prior *= Wide(copies);
    } else {
      prior *= novel == 0 ? Wide(kRecombinantWeight) : sample.priors.of_haplotype(novel);
    }
  }
  return prior;
}

/// The reference, the members of the pure sample's best genotype, and those that most fragments prefer to them.
template <LaneGroup Lanes>
PLAIT_HD std::span<const int> contaminant_haplotypes(Lanes lanes, Workspace& memory, const Fragments& fragments,
                                                     u64 members) {
  constexpr int kMostTried = 5;
  const u64 own = members | bit(0);
  const auto explained =
      memory.fill(lanes, fragments.count(), [&](int fragment) { return fragments.best_on(fragment, own); });
  const auto preferring = memory.fill(lanes, fragments.haplotypes(), [&](int h) {
    if (has_bit(own, h)) return fragments.count() + 1;
    int count = 0;
    for (int fragment = 0; fragment < fragments.count(); ++fragment)
      count += static_cast<int>(fragments.likelihood(fragment, h) > kDecisiveRatio * explained[fragment]);
    return count;
  });
  return best_haplotypes(lanes, memory, fragments.haplotypes(), kMostTried, [&](int h) { return preferring[h]; });
}

/// `likelihoods` comes with those of the genotypes in a pure sample, and gets those in the contaminated one.
template <LaneGroup Lanes>
PLAIT_OUTLINED Contaminant allow_for_contaminant(Lanes lanes, Workspace memory, const SampleWindow& sample,
                                                 std::span<Wide> likelihoods) {
  /// A term under this share of its genotype's sum so far is skipped, before its prior is computed.
  const Wide skipped(1e-4);
  const int count = sample.genotypes.count();
  const std::span<Wide> terms =
      memory.fill(lanes, count, [&](int genotype) { return sample.genotype_priors[genotype] * likelihoods[genotype]; });
  const std::span<const int> tried =
      contaminant_haplotypes(lanes, memory, sample.fragments, sample.genotypes.member_mask(first_highest(terms)));
  lanes.each(count, [&](int genotype) { likelihoods[genotype] = Wide(); });
  const Mixtures mixtures(memory, sample.fragments.count());
  Contaminant best;
  Wide best_posterior;
  for (std::size_t second = 0; second < tried.size(); ++second) {
    for (std::size_t first = 0; first <= second; ++first) {
      const Contaminant contaminant{sample.rates->contamination, {tried[first], tried[second]}};
      contaminant.mix(lanes, sample.fragments, mixtures);
      genotype_likelihoods(lanes, memory, sample.fragments, sample.genotypes, terms, {nullptr, &mixtures});
      lanes.each(count, [&](int genotype) {
        Wide& term = terms[genotype];
        if (term < likelihoods[genotype] * skipped) {
          term = Wide();
          return;
        }
        term *= contaminant_prior(sample, contaminant.haplotypes, genotype);
        likelihoods[genotype] += term;
        term *= sample.genotype_priors[genotype];
      });
      const int genotype = first_highest(terms);
      if (terms[genotype] <= best_posterior) continue;
      best_posterior = terms[genotype];
      best = contaminant;
      best.prior = contaminant_prior(sample, contaminant.haplotypes, genotype);
    }
  }
  return best;
}

}  // namespace plait::fragments
