#include "callers/genotype/collapsed_copies.hpp"

#include <algorithm>
#include <numeric>

namespace plait::genotype {
namespace {

/// Depths that are less probable are passed over.
constexpr double kLeastChance = 0.005;
/// In a pool, hets are dense and alleles have any share.
constexpr int kMaxCopyPloidy = 4;
constexpr int kMaxCommonHaplotypes = 6;
/// By depth: the share of the copies' reads that do not show their commonest haplotype, since there are several copies.
constexpr std::array<double, model::kCollapsedDepths.size()> kOtherCopies = {0.03, 0.1, 0.5, 0.8, 0.98};
/// Where a copy would have the reference's bases, the window's hets are the sample's own variants. The bins took them
/// for the copy's, which are ten times as dense.
constexpr double kLog10OwnHets = -1;

}  // namespace

// A few rounds of expectation-maximisation give each haplotype's share of the fragments.
void CollapsedCopySearch::find_common_haplotypes(const Fragments& fragments, Range own, int haplotypes) {
  constexpr int kRounds = 12;
  std::array<double, kMaxHaplotypes> shares{};
  shares.fill(1.0 / haplotypes);
  on_all_.resize(own.length());
  for (int round = 0; round < kRounds; ++round) {
    std::array<double, kMaxHaplotypes> next{};
    for (int fragment = own.begin; fragment < own.end; ++fragment) {
      const std::span<const double> likelihoods = fragments.likelihoods(fragment);
      const double total = std::inner_product(likelihoods.begin(), likelihoods.end(), shares.begin(), 0.0);
      on_all_[fragment - own.begin] = total;
      const double weight = 1 / (total * own.length());
      for (int h = 0; h < haplotypes; ++h) next[h] += shares[h] * likelihoods[h] * weight;
    }
    shares = next;
  }
  common_.resize(haplotypes);
  std::iota(common_.begin(), common_.end(), 0);
  std::ranges::stable_sort(common_.begin() + 1, common_.end(), std::greater(), [&](int h) { return shares[h]; });
  common_.resize(std::min(haplotypes, kMaxCommonHaplotypes));
}

double CollapsedCopySearch::log10_likelihood(const Fragments& fragments, std::span<const int> members,
                                             const Artefact& copy, double other_copies) const {
  const Range own = fragments.of_sample(copy.sample);
  const double by_member = (1 - copy.share) / size_of(members);
  Log10Product product;
  for (int index = 0; index < own.length(); ++index) {
    const std::span<const double> likelihoods = fragments.likelihoods(own.begin + index);
    double on_set = 0;
    for (const int member : members) on_set += likelihoods[member];
    product.multiply((by_member * on_set) + (other_copies * on_all_[index]) +
                     ((copy.share - other_copies) * likelihoods[copy.artefact_haplotype]));
  }
  if (!fragments.have_duplications()) return product.value();
  const double duplicated = std::lerp(fragments.mean_duplicated(members),
                                      fragments.mean_duplicated({&copy.artefact_haplotype, 1}), copy.share);
  return product.value() + fragments.log10_exposure(copy.sample, duplicated);
}

// The bins have already counted the hets, and found that they are a copy's or else a diverged haplotype's. So the two
// sides are weighed by how well they fit the reads, and the priors of alleles count only within each.
void CollapsedCopySearch::weigh(const ScoredWindow& window, const Fragments& fragments, int sample,
                                const model::CopyNumberEvidence& copies, double log10_own_fit,
                                const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                                std::vector<Artefact>& found) {
  const HaplotypeGenotypes& genotypes = posteriors.genotypes();
  const Range own = fragments.of_sample(sample);
  if (std::ranges::max(copies.collapsed) < kLeastChance || own.empty() || genotypes.ploidy() == 0 ||
      genotypes.ploidy() > kMaxCopyPloidy)
    return;
  find_common_haplotypes(fragments, own, size_of(window.haplotypes));
  std::array<double, kMaxHaplotypes> log10_paralogues{};
  for (const int h : common_) log10_paralogues[h] = priors.log10_of_paralogue(window.haplotypes[h]);

  terms_.assign(genotypes.count(), {});
  Log10Sum total;
  Artefact best{.sample = sample, .cause = VcfFilter::kCollapsedCopy};
  double best_term = -std::numeric_limits<double>::infinity();
  for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
    const std::span<const int> members = genotypes.members(genotype);
    if (!std::ranges::all_of(members, [&](int member) { return std::ranges::count(common_, member) > 0; })) continue;
    for (std::size_t level = 0; level < model::kCollapsedDepths.size(); ++level) {
      if (copies.collapsed[level] < kLeastChance) continue;
      const double share = 1 - (1 / model::kCollapsedDepths[level]);
      for (const int copy : common_) {
        const Artefact artefact{sample, genotype, copy, Artefact::Group::kAll, share, VcfFilter::kCollapsedCopy};
        const double term = std::log10(copies.collapsed[level]) + posteriors.log10_prior(genotype) +
                            log10_paralogues[copy] +
                            log10_likelihood(fragments, members, artefact, share * kOtherCopies[level]);
        terms_[genotype].add(term);
        total.add(term);
        if (term <= best_term) continue;
        best_term = term;
        best = artefact;
      }
    }
  }

  double log10_copy = total.value() - posteriors.log10_prior(best.genotype) - log10_paralogues[best.artefact_haplotype];
  if (window.haplotypes[best.artefact_haplotype] == 0) log10_copy += kLog10OwnHets;
  const double log10_none = std::log10(std::max(1e-9, 1 - copies.any_collapsed())) + log10_own_fit;
  posteriors.scale(log10_none - log10_copy);
  for (int genotype = 0; genotype < genotypes.count(); ++genotype)
    posteriors.add(genotype, terms_[genotype].value() - total.value());
  posteriors.normalise();
  if (log10_copy > log10_none) found.insert(std::ranges::find(found, sample, &Artefact::sample), best);
}

}  // namespace plait::genotype
