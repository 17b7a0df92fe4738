#pragma once
// The posterior of one allele's frequency in the population, on a grid, under the neutral frequency spectrum. A
// sample's prior comes from the other samples alone, so its own reads never count twice and weak evidence in a few
// samples cannot lift itself. With no other samples it is the prior of a sample that is called alone.

#include "callers/cohort/sample_evidence.hpp"

namespace plait::cohort {

/// The share of a sample's variants that no one else has, however large the cohort. The neutral spectrum alone would
/// make a singleton ever less likely, but real populations have grown, and a sample may come from another one.
inline constexpr double kPrivateShare = 1.0 / 30;

class AlleleFrequency {
 public:
  /// The first state has frequency 0, and only private variants.
  static constexpr int kStates = 32;
  using Weights = std::array<double, kStates>;

  /// `prior` is that of a heterozygote alone. `autozygosity` is by sample, or empty: the probability that its two
  /// chromosomes are one by descent here. It must outlive this.
  AlleleFrequency(CopyLikelihoods likelihoods, double prior, std::span<const float> autozygosity);

  /// The posterior of the states without the reads of these samples.
  [[nodiscard]] Weights without(std::span<const int> samples) const;
  /// Sets the prior of 0 to ploidy copies. `sample` is -1 for someone who was not sequenced.
  void predict(const Weights& weights, int sample, std::span<double> by_copies) const;

  /// The Phred posterior that no sample has the allele, if each sample's likelihood for that were 1.
  [[nodiscard]] double phred_of_absence() const { return phred_of_absence_; }
  [[nodiscard]] const CopyLikelihoods& likelihoods() const { return likelihoods_; }

 private:
  /// The probability of each number of copies in each state, for a sample that is not inbred.
  [[nodiscard]] std::span<const Weights> binomials(int ploidy) const;
  [[nodiscard]] Weights likelihood_by_state(int sample, std::span<const float> by_copies) const;
  [[nodiscard]] double autozygosity_of(int sample, int ploidy) const;

  CopyLikelihoods likelihoods_;
  double prior_;
  std::span<const float> autozygosity_;
  Weights frequencies_{};
  Weights posteriors_{};
  double phred_of_absence_ = 0;
  mutable std::vector<std::vector<Weights>> binomials_;  ///< by ploidy
};

}  // namespace plait::cohort
