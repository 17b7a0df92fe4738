#include "callers/cohort/site_priors.hpp"

#include <numeric>

#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

/// The share of a prior that ignores linkage, for a haplotype that no other sample has, or an edge that is chance.
constexpr double kUnlinkedShare = 0.03;

double binomial(int ploidy, int copies, double frequency) {
  double chance = combinations(ploidy, copies);
  for (int copy = 0; copy < ploidy; ++copy) chance *= copy < copies ? frequency : 1 - frequency;
  return chance;
}

double frequency_in(std::span<const double> by_copies) {
  double sum = 0;
  for (int copies = 1; copies < size_of(by_copies); ++copies) sum += copies * by_copies[copies];
  return sum / (size_of(by_copies) - 1);
}

}  // namespace

SitePriors::SitePriors(const Cohort& cohort, const SiteEvidence& evidence, const SiteLinkage& linkage)
    : evidence_(&evidence), linkage_(&linkage) {
  const std::span<const SiteAllele> alleles = evidence.site().alleles;
  for (int allele = 1; cohort.shares_frequencies() && allele < size_of(alleles); ++allele) {
    frequencies_.emplace_back(evidence.of_allele(allele), alleles[allele].prior,
                              linkage.linkage == nullptr ? std::span<const float>() : linkage.linkage->autozygosity());
  }
  weights_.resize(frequencies_.size());
}

void SitePriors::leave_out(std::span<const int> samples) {
  for (std::size_t alt = 0; alt < frequencies_.size(); ++alt) weights_[alt] = frequencies_[alt].without(samples);
}

double SitePriors::frequency(int allele) const {
  if (frequencies_.empty()) return evidence_->site().alleles[allele].prior;
  std::array<double, 2> by_copies{};
  frequencies_[allele - 1].predict(weights_[allele - 1], -1, by_copies);
  return by_copies[1];
}

void SitePriors::find_copies(int allele, int sample, bool with_linkage, std::span<double> by_copies) const {
  const AlleleFrequency& frequency = frequencies_[allele - 1];
  frequency.predict(weights_[allele - 1], sample, by_copies);
  if (!with_linkage || sample < 0 || linkage_->nodes.empty() || linkage_->nodes[allele] < 0) return;
  const std::span<const float> linked = linkage_->linkage->prior(linkage_->nodes[allele], sample);
  if (linked.size() != by_copies.size()) return;
  // Linkage takes the allele for real, so it counts only as far as the other samples are expected to have a copy.
  const double copies_in_others =
      frequency_in(by_copies) * (size_of(by_copies) - 1) * frequency.likelihoods().samples();
  const double share = (1 - kUnlinkedShare) * std::min(1.0, copies_in_others);
  for (std::size_t copies = 0; copies < linked.size(); ++copies)
    by_copies[copies] = std::lerp(by_copies[copies], double{linked[copies]}, share);
}

// With several ALTs, the alleles are drawn by their frequencies. Each ALT then corrects that by how far its own prior
// of copies is from binomial, which keeps inbreeding, and the chance of a rare homozygote.
void SitePriors::find(int sample, int ploidy, bool with_linkage, std::vector<double>& priors) const {
  const Genotypes& genotypes = evidence_->genotypes(ploidy);
  priors.resize(genotypes.count());
  if (frequencies_.empty() || ploidy == 0) {
    for (int genotype = 0; genotype < genotypes.count(); ++genotype)
      priors[genotype] = evidence_->prior_alone(ploidy, genotype);
    return;
  }
  if (frequencies_.size() == 1) {
    find_copies(1, sample, with_linkage, priors);
    return;
  }
  const int alleles = size_of(frequencies_) + 1;
  boost::container::small_vector<double, 8> shares(alleles);
  boost::container::small_vector<double, 24> corrections(static_cast<std::size_t>(alleles) * (ploidy + 1));
  constexpr double kLeastShare = 1e-3;
  for (int allele = 1; allele < alleles; ++allele) {
    const std::span<double> by_copies(&corrections[static_cast<std::size_t>(allele) * (ploidy + 1)], ploidy + 1);
    find_copies(allele, sample, with_linkage, by_copies);
    // A floor on the share cancels in the correction, and keeps its powers in range at a high ploidy.
    shares[allele] = std::clamp(frequency_in(by_copies), kLeastShare, 1 - kLeastShare);
    const double absent = by_copies[0] / binomial(ploidy, 0, shares[allele]);
    for (int copies = 1; copies <= ploidy; ++copies)
      by_copies[copies] /= absent * binomial(ploidy, copies, shares[allele]);
  }
  shares[0] = std::max(1 - std::reduce(shares.begin(), shares.end()), 0.5 / size_of(evidence_->samples()));
  for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
    const std::span<const int> members = genotypes[genotype];
    double prior = genotypes.orderings(genotype);
    for (int copy = 0, run = 1; copy < ploidy; ++copy, ++run) {
      const int allele = members[copy];
      prior *= shares[allele];
      if (copy + 1 < ploidy && members[copy + 1] == allele) continue;
      if (allele > 0) prior *= corrections[(allele * (ploidy + 1)) + run];
      run = 0;
    }
    priors[genotype] = prior;
  }
}

double SitePriors::quality() const {
  double quality = 0;
  const std::span<const SampleEvidence> samples = evidence_->samples();
  if (!frequencies_.empty()) {
    for (const AlleleFrequency& frequency : frequencies_) {
      const double phred = frequency.phred_of_absence();
      Log10Product absent;
      for (int sample = 0; sample < size_of(samples); ++sample) absent.multiply(frequency.likelihoods().of(sample)[0]);
      quality += std::max(0.0, phred - (10 * absent.value()));
    }
  }
  for (int sample = 0; sample < size_of(samples); ++sample) {
    if (!samples[sample].has_data) continue;
    const std::span<const float> likelihoods = evidence_->likelihoods(sample);
    // The likelihoods have a floor, and QUAL has none.
    if (likelihoods[0] < kLeastLikelihood * 2)
      quality += evidence_->phred_of_reference(sample) + (10 * std::log10(likelihoods[0]));
    if (!frequencies_.empty()) continue;
    double total = 0;
    for (int genotype = 0; genotype < size_of(likelihoods); ++genotype)
      total += likelihoods[genotype] * evidence_->prior_alone(samples[sample].ploidy, genotype);
    quality += 10 * std::log10(total / likelihoods[0]);
  }
  return quality;
}

}  // namespace plait::cohort
