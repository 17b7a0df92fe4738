#pragma once
// Every way to give a sample `ploidy` of a window's haplotypes, with its prior and its posterior.

#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "callers/genotype/fragments.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait {

/// A sum of numbers that are given as log10, and may be far below the range of a double.
class Log10Sum {
 public:
  void add(double term) {
    constexpr double kNegligible = 10;
    const double gap = std::abs(term - top_);
    const double ratio = gap > kNegligible ? 0 : std::exp(-gap * std::numbers::ln10);
    rest_ = term > top_ ? (rest_ * ratio) + 1 : rest_ + ratio;
    top_ = std::max(top_, term);
  }
  [[nodiscard]] double value() const { return rest_ == 1 ? top_ : top_ + (std::log(rest_) * std::numbers::log10e); }

 private:
  double top_ = -1e9;
  double rest_ = 1;  ///< the sum divided by 10^top_
};

/// A product of factors within 1e-100 and 1e100, which may leave the range of a double.
class Log10Product {
 public:
  void multiply(double factor) {
    constexpr double kRescaleUnder = 1e-200;
    product_ *= factor;
    if (product_ < kRescaleUnder || product_ > 1 / kRescaleUnder) log10_ += std::log10(std::exchange(product_, 1));
  }
  [[nodiscard]] double value() const { return log10_ + std::log10(product_); }

 private:
  double log10_ = 0;
  double product_ = 1;
};

/// Reads that are not the sample's own make a fragment's likelihood `own` times the mean on a set's members, plus
/// `other`.
struct Mixture {
  double own = 1;
  double other = 0;
};

class HaplotypeGenotypes {
 public:
  /// Lists the sets, and gives every sample their priors.
  void start(const ScoredWindow& window, const ErrorModel& model, int samples, int ploidy, Divergence divergence = {});

  /// Makes the sample's posteriors. A share `contamination` of its fragments is someone else's.
  void score(const Fragments& fragments, int sample, double contamination);

  /// log10 of each set's likelihood, with a mixture for each of the sample's fragments, and one for duplicated
  /// bases.
  void log10_likelihoods(const Fragments& fragments, int sample, std::span<const Mixture> mixtures, Mixture overall,
                         std::vector<double>& log10s);

  [[nodiscard]] int count() const { return size_of(log10_priors_); }
  [[nodiscard]] int ploidy() const { return ploidy_; }
  [[nodiscard]] std::span<const int> members(int set) const {
    return std::span(members_).subspan(static_cast<std::size_t>(set) * ploidy_, ploidy_);
  }
  [[nodiscard]] double log10_prior(int set) const { return log10_priors_[set]; }
  [[nodiscard]] double log10_posterior(int sample, int set) const {
    return log10_posteriors_[(log10_priors_.size() * sample) + set];
  }

  /// log10 of the sum of prior times likelihood over the sets, as `score` found it.
  [[nodiscard]] double log10_evidence(int sample) const { return log10_evidence_[sample]; }

  [[nodiscard]] int likeliest(int sample) const;

  /// Another way for the sample to have the set. The posteriors sum to 1 again after `normalise`.
  void add_to_posterior(int sample, int set, double log10_term);
  /// Multiplies all the sample's posteriors.
  void scale(int sample, double log10_factor);
  /// Returns log10 of their sum before.
  double normalise(int sample);

  [[nodiscard]] const HaplotypePriors& priors() const { return priors_; }

 private:
  [[nodiscard]] std::span<double> posteriors_of(int sample) {
    return std::span(log10_posteriors_).subspan(log10_priors_.size() * sample, count());
  }
  /// Adds log10 of each set's likelihood. `stray(fragment)` is its likelihood on what is not the sample, in units of
  /// one member's.
  template <class Stray>
  void add_likelihoods(const Fragments& fragments, int sample, Stray stray, std::span<double> log10s,
                       Mixture overall = {});

  int ploidy_ = 2;
  std::vector<int> members_;
  HaplotypePriors priors_;
  int events_ = 0;
  std::vector<double> log10_priors_;
  std::vector<double> log10_posteriors_;
  std::vector<double> log10_evidence_;
  std::vector<double> products_;
  std::vector<double> contaminated_;
};

}  // namespace plait
