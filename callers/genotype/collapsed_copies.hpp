#pragma once
// Genotypes a window as the sample's haplotypes plus a collapsed paralog (docs/model.md, "Collapsed paralogs").
//
// The copy-number HMM has already used the heterozygous SNPs to choose between a paralog and a diverged haplotype. The
// two hypotheses are therefore weighted by their fit to the reads, and allele priors count only within each.

#include "callers/fragments/haplotype_shares.hpp"
#include "callers/genotype/artefact_priors.hpp"
#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

/// Collapsed depths with a lower posterior are skipped.
inline constexpr double kMinCollapsedPosterior = 0.005;

PLAIT_HD inline bool may_have_paralog(const SampleWindow& sample, const model::CopyNumberEvidence& copy_number) {
  /// A higher ploidy suggests a pool, where heterozygous SNPs are dense and have any allele balance.
  constexpr int kMaxParalogPloidy = 4;
  double highest = 0;
  for (const double posterior : copy_number.collapsed) highest = max_of(highest, posterior);
  const int ploidy = sample.genotypes.ploidy();
  return highest >= kMinCollapsedPosterior && sample.fragments.count() > 0 && ploidy > 0 && ploidy <= kMaxParalogPloidy;
}

/// The sample's genotypes beside a paralog.
struct ParalogTerms {
  std::span<const int> genotypes;  ///< those that have only common haplotypes
  std::span<const Wide> terms;     ///< for each, prior times likelihood, summed over the paralogs
  Artefact best;
};

template <LaneGroup Lanes>
PLAIT_HD ParalogTerms try_paralogs(Lanes lanes, Workspace& memory, const SampleWindow& sample,
                                   const model::CopyNumberEvidence& copy_number) {
  constexpr int kMaxCommonHaplotypes = 6;
  /// By depth: the fraction of the paralogous reads that lack the most common haplotype, as there are several paralogs.
  static constexpr std::array<double, model::kCollapsedLevels> kOtherParalogs = {0.03, 0.1, 0.5, 0.8, 0.98};
  const Fragments& fragments = sample.fragments;
  const fragments::HaplotypeShares shares = fragments::estimate_shares(lanes, memory, fragments);
  const std::span<const int> common = fragments::best_haplotypes(
      lanes, memory, fragments.haplotypes(), kMaxCommonHaplotypes, [&](int h) { return shares.shares[h]; });
  u64 is_common = 0;
  for (const int h : common) is_common |= bit(h);
  const std::span<int> genotypes = memory.take<int>(multiset_count(size_of(common), sample.genotypes.ploidy()));
  const int count = size_of(genotypes);
  each_where(
      lanes, sample.genotypes.count(),
      [&](int genotype) { return (sample.genotypes.member_mask(genotype) & ~is_common) == 0; },
      [&](int rank, int genotype) { genotypes[rank] = genotype; });

  const std::span<Wide> sums = memory.fill(lanes, count, [](int) { return Wide(); });
  const std::span<Wide> terms = memory.take<Wide>(count);
  const fragments::Mixtures mixtures(memory, fragments.count());
  Artefact best;
  Wide best_term;
  for (int level = 0; level < model::kCollapsedLevels; ++level) {
    if (copy_number.collapsed[level] < kMinCollapsedPosterior) continue;
    const double share = 1 - (1 / model::collapsed_depth(level));
    const double others = share * kOtherParalogs[level];
    for (const int paralog : common) {
      mixtures.reset(lanes);
      mixtures.add(lanes, shares.on_all, others);
      mixtures.add(lanes, fragments.likelihoods()[paralog], (share - others) / (1 - others));
      const fragments::Mixture overall{1 - share, share * fragments.mean_duplicated({&paralog, 1})};
      fragments::genotype_likelihoods(lanes, memory, fragments, sample.genotypes, terms,
                                      {genotypes.data(), &mixtures, overall});
      const Wide prior =
          Wide(copy_number.collapsed[level]) * sample.priors.of_paralog(sample.window->haplotypes[paralog]);
      lanes.each(count, [&](int index) {
        terms[index] = prior * sample.genotype_priors[genotypes[index]] * terms[index];
        sums[index] += terms[index];
      });
      const int highest = first_highest(terms);
      if (terms[highest] <= best_term) continue;
      best_term = terms[highest];
      best = {genotypes[highest], paralog, FragmentGroup::kAll, share, VcfFilter::kCollapsedCopy};
    }
  }
  return {genotypes, sums, best};
}

/// Mixes the final posteriors with those under a paralog. `fit` is the likelihood without one. If a paralog is more
/// probable, it is inserted before the other artefacts.
template <LaneGroup Lanes>
PLAIT_OUTLINED void allow_for_paralog(Lanes lanes, Workspace memory, const model::CopyNumberEvidence& copy_number,
                                      Wide fit, WindowGenotypes& genotyped) {
  /// If the paralog matches the reference here, the window's heterozygous SNPs are the sample's own. The copy-number
  /// HMM counted them as the paralog's, which are ten times as dense, so this takes that factor back.
  constexpr double kOwnHets = 0.1;
  const ParalogTerms found = try_paralogs(lanes, memory, genotyped, copy_number);
  Wide total;
  for (const Wide term : found.terms) total += term;
  const u64 paralog_events = genotyped.window->haplotypes[found.best.artefact_haplotype];
  Wide with_paralog =
      total / (genotyped.genotype_priors[found.best.genotype] * genotyped.priors.of_paralog(paralog_events));
  if (paralog_events == 0) with_paralog *= Wide(kOwnHets);
  const Wide without = Wide(max_of(kMinCopyNumberPosterior, 1 - copy_number.any_collapsed())) * fit;
  const Wide odds = without / with_paralog;
  GenotypePosteriors& posteriors = genotyped.final;
  lanes.each(genotyped.genotypes.count(), [&](int genotype) { posteriors[genotype] *= odds; });
  lanes.each(size_of(found.terms),
             [&](int index) { posteriors[found.genotypes[index]] += found.terms[index] / total; });
  posteriors.normalise(lanes);
  if (with_paralog <= without) return;
  WorkList<Artefact>& artefacts = genotyped.artefacts;
  artefacts.resize(artefacts.size() + 1);
  lanes.once([&] {
    for (int index = artefacts.size() - 1; index > 0; --index) artefacts[index] = artefacts[index - 1];
    artefacts[0] = found.best;
  });
}

}  // namespace plait::genotype
