#pragma once
// One sample's posteriors over haplotype genotypes, and their sums at each site (docs/model.md, "Genotypes").

#include "callers/fragments/sample_window.hpp"
#include "callers/genotype/sites.hpp"

namespace plait::genotype {

using fragments::Fragments;
using fragments::HaplotypeGenotypes;
using fragments::SampleWindow;

/// A view of the posteriors, by haplotype genotype.
class GenotypePosteriors {
 public:
  GenotypePosteriors() = default;

  /// Bayes' rule.
  template <LaneGroup Lanes>
  PLAIT_HD GenotypePosteriors(Lanes lanes, Workspace& memory, const Wide* priors, std::span<const Wide> likelihoods)
      : posteriors_(
            memory.fill(lanes, size_of(likelihoods), [&](int index) { return priors[index] * likelihoods[index]; })) {
    evidence_ = normalise(lanes);
  }

  template <LaneGroup Lanes>
  [[nodiscard]] PLAIT_HD GenotypePosteriors copy(Lanes lanes, Workspace& memory) const {
    GenotypePosteriors other = *this;
    other.posteriors_ = memory.fill(lanes, size_of(posteriors_), [&](int index) { return posteriors_[index]; });
    return other;
  }

  /// Other explanations of the reads may be added to a genotype's. They sum to 1 again after `normalise`.
  PLAIT_HD Wide& operator[](int genotype) const { return posteriors_[genotype]; }
  /// The sum of prior times likelihood, without any that were added.
  [[nodiscard]] PLAIT_HD Wide evidence() const { return evidence_; }
  /// As of the last `normalise`.
  [[nodiscard]] PLAIT_HD int likeliest() const { return likeliest_; }

  /// Returns their previous sum.
  template <LaneGroup Lanes>
  PLAIT_OUTLINED Wide normalise(Lanes lanes) {
    const std::span<Wide> posteriors = posteriors_;
    likeliest_ = first_highest(posteriors);
    const Wide total = sum_of(posteriors, posteriors[likeliest_]);
    const Wide factor = Wide(1) / total;
    lanes.each(size_of(posteriors), [=](int index) { posteriors[index] *= factor; });
    return total;
  }

 private:
  std::span<Wide> posteriors_;
  Wide evidence_;
  int likeliest_ = 0;
};

/// The index, in VCF's order, of the genotype that `haplotypes` have at the site.
PLAIT_HD inline int site_genotype(const Site& site, std::span<const int> haplotypes) {
  return unsorted_index(size_of(haplotypes), [&](int i) { return int{site.allele_of[haplotypes[i]]}; });
}

/// Sums the posteriors of haplotype genotypes to those of a site's genotypes.
PLAIT_HD inline void sum_posteriors(const Site& site, const HaplotypeGenotypes genotypes,
                                    const GenotypePosteriors posteriors, std::span<Wide> sums) {
  for (Wide& sum : sums) sum = Wide();
  for (int genotype = 0; genotype < genotypes.count(); ++genotype)
    sums[site_genotype(site, genotypes.members(genotype))] += posteriors[genotype];
}

/// A view of those sums.
class SitePosteriors {
 public:
  PLAIT_HD SitePosteriors(const Site& site, const SampleWindow& sample, std::span<const Wide> sums)
      : site_(&site), sample_(&sample), sums_(sums) {}

  /// The number of the site's genotypes.
  [[nodiscard]] PLAIT_HD int count() const { return size_of(sums_); }
  /// A genotype's alleles, as a mask. Genotypes are numbered as the first haplotype genotypes are.
  [[nodiscard]] PLAIT_HD u64 alleles(int genotype) const { return sample_->genotypes.member_mask(genotype); }
  [[nodiscard]] PLAIT_HD Wide posterior(int genotype) const { return sums_[genotype]; }

  /// The posterior that the sample has any other genotype.
  [[nodiscard]] PLAIT_HD Wide other_than(int genotype) const {
    Wide sum;
    for (int other = 0; other < count(); ++other) {
      if (other != genotype) sum += sums_[other];
    }
    return sum;
  }

  /// The posterior that the sample has none of a mask of alleles.
  [[nodiscard]] PLAIT_OUTLINED Wide without(u64 allele_mask) const {
    Wide sum;
    for (int genotype = 0; genotype < count(); ++genotype) {
      if ((alleles(genotype) & allele_mask) == 0) sum += sums_[genotype];
    }
    return sum;
  }

  /// The posterior that the sample has only REF and spanning deletions.
  [[nodiscard]] PLAIT_HD Wide no_variant() const {
    const int last = site_->allele_count - 1;
    return site_->is_alternate(last) ? sums_[0] : without(~(bit(0) | bit(last)));
  }

  /// The genotype's likelihood, up to a factor: the posterior without the prior of the site's own events. A spanning
  /// deletion's prior counts at its own site.
  [[nodiscard]] PLAIT_OUTLINED Wide likelihood(int index) const {
    const std::span<const int> genotype = sample_->genotypes.members(index);
    const auto events_of = [&](int allele) { return site_->is_alternate(allele) ? site_->alleles[allele] : 0; };
    WideProduct prior;
    u64 present = 0;
    for (int i = 0; i < size_of(genotype); ++i) {
      int same = 1;
      for (const int earlier : genotype.first(i)) same += events_of(earlier) == events_of(genotype[i]) ? 1 : 0;
      if (same <= i) prior.multiply((i + 1.0) / same);
      present |= events_of(genotype[i]);
    }
    for (; present != 0; present &= present - 1) {
      const int event = lowest_bit(present);
      int copies = 0;
      for (const int allele : genotype) copies += has_bit(events_of(allele), event) ? 1 : 0;
      prior.multiply(sample_->priors.of_event(event, copies));
    }
    return sums_[index] / prior.value();
  }

 private:
  const Site* site_;
  const SampleWindow* sample_;
  std::span<const Wide> sums_;
};

}  // namespace plait::genotype
