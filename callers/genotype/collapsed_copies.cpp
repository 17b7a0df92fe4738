#include "callers/genotype/collapsed_copies.hpp"

#include <algorithm>
#include <numeric>

namespace plait::genotype {
namespace {

/// Collapsed depths with a lower posterior are skipped.
constexpr double kMinPosterior = 0.005;
/// A higher ploidy suggests a pool, where heterozygous SNPs are dense and have any allele balance.
constexpr int kMaxParalogPloidy = 4;
constexpr int kMaxCommonHaplotypes = 6;
/// By depth: the fraction of the paralogous reads that lack the most common haplotype, as there are several paralogs.
constexpr std::array<double, model::kCollapsedDepths.size()> kOtherParalogs = {0.03, 0.1, 0.5, 0.8, 0.98};
/// If the paralog matches the reference here, the window's heterozygous SNPs are the sample's own. The copy-number HMM
/// counted them as the paralog's, which are ten times as dense, so this takes that factor back.
constexpr double kLog10OwnHets = -1;

}  // namespace

// A few rounds of expectation-maximisation estimate each haplotype's fraction of the fragments.
void CollapsedCopySearch::find_common_haplotypes(const Fragments& fragments, int haplotypes) {
  constexpr int kRounds = 12;
  std::array<double, kMaxHaplotypes> fractions{};
  fractions.fill(1.0 / haplotypes);
  on_all_.resize(fragments.count());
  for (int round = 0; round < kRounds; ++round) {
    std::array<double, kMaxHaplotypes> next{};
    for (int fragment = 0; fragment < fragments.count(); ++fragment) {
      const std::span<const double> likelihoods = fragments.likelihoods(fragment);
      const double total = std::inner_product(likelihoods.begin(), likelihoods.end(), fractions.begin(), 0.0);
      on_all_[fragment] = total;
      const double weight = 1 / (total * fragments.count());
      for (int h = 0; h < haplotypes; ++h) next[h] += fractions[h] * likelihoods[h] * weight;
    }
    fractions = next;
  }
  common_.resize(haplotypes);
  std::iota(common_.begin(), common_.end(), 0);
  std::ranges::stable_sort(common_.begin() + 1, common_.end(), std::greater(), [&](int h) { return fractions[h]; });
  common_.resize(std::min(haplotypes, kMaxCommonHaplotypes));
}

double CollapsedCopySearch::log10_likelihood(const Fragments& fragments, std::span<const int> members,
                                             const Artefact& paralog, double other_paralogs) const {
  const double by_member = (1 - paralog.share) / size_of(members);
  Log10Product product;
  for (int index = 0; index < fragments.count(); ++index) {
    const std::span<const double> likelihoods = fragments.likelihoods(index);
    double on_genotype = 0;
    for (const int member : members) on_genotype += likelihoods[member];
    product.multiply((by_member * on_genotype) + (other_paralogs * on_all_[index]) +
                     ((paralog.share - other_paralogs) * likelihoods[paralog.artefact_haplotype]));
  }
  if (!fragments.have_duplications()) return product.value();
  const double duplicated = std::lerp(fragments.mean_duplicated(members),
                                      fragments.mean_duplicated({&paralog.artefact_haplotype, 1}), paralog.share);
  return product.value() + fragments.log10_exposure(duplicated);
}

// The copy-number HMM has already used the heterozygous SNPs to choose between a paralog and a diverged haplotype. The
// two hypotheses are therefore weighted by their fit to the reads, and allele priors count only within each.
void CollapsedCopySearch::search(const ScoredWindow& window, const Fragments& fragments,
                                 const model::CopyNumberEvidence& copy_number, double log10_fit,
                                 const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                                 std::vector<Artefact>& found) {
  const HaplotypeGenotypes& genotypes = posteriors.genotypes();
  if (std::ranges::max(copy_number.collapsed) < kMinPosterior || fragments.count() == 0 || genotypes.ploidy() == 0 ||
      genotypes.ploidy() > kMaxParalogPloidy)
    return;
  find_common_haplotypes(fragments, size_of(window.haplotypes));
  std::array<double, kMaxHaplotypes> log10_paralog_priors{};
  for (const int h : common_) log10_paralog_priors[h] = priors.log10_of_paralog(window.haplotypes[h]);

  terms_.assign(genotypes.count(), {});
  Log10Sum total;
  Artefact best{.cause = VcfFilter::kCollapsedCopy};
  double best_term = -std::numeric_limits<double>::infinity();
  for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
    const std::span<const int> members = genotypes.members(genotype);
    if (!std::ranges::all_of(members, [&](int member) { return std::ranges::count(common_, member) > 0; })) continue;
    for (std::size_t level = 0; level < model::kCollapsedDepths.size(); ++level) {
      if (copy_number.collapsed[level] < kMinPosterior) continue;
      const double share = 1 - (1 / model::kCollapsedDepths[level]);
      for (const int paralog : common_) {
        const Artefact artefact{genotype, paralog, Artefact::Group::kAll, share, VcfFilter::kCollapsedCopy};
        const double term = std::log10(copy_number.collapsed[level]) + posteriors.log10_prior(genotype) +
                            log10_paralog_priors[paralog] +
                            log10_likelihood(fragments, members, artefact, share * kOtherParalogs[level]);
        terms_[genotype].add(term);
        total.add(term);
        if (term <= best_term) continue;
        best_term = term;
        best = artefact;
      }
    }
  }

  double log10_paralog =
      total.value() - posteriors.log10_prior(best.genotype) - log10_paralog_priors[best.artefact_haplotype];
  if (window.haplotypes[best.artefact_haplotype] == 0) log10_paralog += kLog10OwnHets;
  const double log10_none = std::log10(std::max(kMinCopyNumberPosterior, 1 - copy_number.any_collapsed())) + log10_fit;
  posteriors.scale(log10_none - log10_paralog);
  for (int genotype = 0; genotype < genotypes.count(); ++genotype)
    posteriors.add(genotype, terms_[genotype].value() - total.value());
  posteriors.normalise();
  if (log10_paralog > log10_none) found.insert(found.begin(), best);
}

}  // namespace plait::genotype
