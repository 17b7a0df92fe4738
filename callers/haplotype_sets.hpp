#pragma once
// Every way to give a sample `ploidy` of a window's haplotypes, with its prior and its posterior.

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "callers/error_model.hpp"
#include "callers/fragments.hpp"

namespace plait {

/// A sum of numbers that are given as log10, and may be far below the range of a double.
class Log10Sum {
 public:
  void add(double term);
  [[nodiscard]] double value() const;

 private:
  double top_ = -1e9;
  double rest_ = 1;  ///< the sum divided by 10^top_
};

/// A product of factors within 1e-50 and 1e50, which may leave the range of a double.
class Log10Product {
 public:
  void multiply(double factor) {
    constexpr double kRescaleUnder = 1e-250;
    product_ *= factor;
    if (product_ < kRescaleUnder || product_ > 1 / kRescaleUnder) log10_ += std::log10(std::exchange(product_, 1));
  }
  [[nodiscard]] double value() const { return log10_ + std::log10(product_); }

 private:
  double log10_ = 0;
  double product_ = 1;
};

class HaplotypeSets {
 public:
  /// Lists the sets, and gives every sample their priors.
  void start(const ScoredWindow& window, const ErrorModel& model, int samples, int ploidy);

  /// Makes the sample's posteriors. A share `contamination` of its fragments is someone else's.
  void score(const Fragments& fragments, int sample, double contamination);

  [[nodiscard]] int count() const { return size_of(log10_priors_); }
  [[nodiscard]] int ploidy() const { return ploidy_; }
  [[nodiscard]] std::span<const int> members(int set) const {
    return std::span(members_).subspan(static_cast<std::size_t>(set) * ploidy_, ploidy_);
  }
  [[nodiscard]] double log10_prior(int set) const { return log10_priors_[set]; }
  [[nodiscard]] double log10_posterior(int sample, int set) const {
    return log10_posteriors_[(log10_priors_.size() * sample) + set];
  }

  [[nodiscard]] int likeliest(int sample) const;

  /// Another way for the sample to have the set. The posteriors sum to 1 again after `normalise`.
  void add_to_posterior(int sample, int set, double log10_term);
  void normalise(int sample);

  [[nodiscard]] double log10_allele_prior(int event) const { return event_priors_[event]; }

  /// log10 of the prior that `copies` given chromosomes of a sample have the event and the others lack it.
  [[nodiscard]] double log10_event_prior(int event, int copies) const;

 private:
  [[nodiscard]] double prior_of(std::span<const int> members, const ScoredWindow& window) const;
  [[nodiscard]] std::span<double> posteriors_of(int sample) {
    return std::span(log10_posteriors_).subspan(log10_priors_.size() * sample, count());
  }
  /// Adds log10 of each set's likelihood. `stray(likelihoods)` is a fragment's on what is not the sample.
  template <class Stray>
  void add_likelihoods(const Fragments& fragments, int sample, Stray stray, std::span<double> log10s);

  int ploidy_ = 2;
  std::vector<int> members_;
  std::vector<double> event_priors_;
  std::vector<double> copy_priors_;
  std::vector<double> log10_priors_;
  std::vector<double> log10_posteriors_;
  std::vector<double> products_;
  std::vector<double> contaminated_;
};

}  // namespace plait
