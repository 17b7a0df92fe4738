#include "callers/cohort/allele_frequency.hpp"

#include <numeric>

#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

using Weights = AlleleFrequency::Weights;

/// The grid runs from this many copies in the cohort to as many short of all.
constexpr double kFewestCopies = 0.05;
/// A sample's likelihood in a state is at least this, so that a product of kFactors fits in a double.
constexpr double kLeastFactor = 1e-18;
constexpr int kFactors = 16;

/// A product over samples, for each state.
class StateProduct {
 public:
  StateProduct() { product_.fill(1); }

  void multiply(const Weights& factors) {
    for (std::size_t state = 0; state < factors.size(); ++state) product_[state] *= factors[state];
    if (++factors_ % kFactors == 0) logs();
  }

  const Weights& logs() {
    for (std::size_t state = 0; state < logs_.size(); ++state)
      logs_[state] += std::log(std::exchange(product_[state], 1));
    return logs_;
  }

 private:
  Weights product_{};
  Weights logs_{};
  int factors_ = 0;
};

double normalise(Weights& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight *= 1 / total;
  return total;
}

/// Returns the logarithm of the sum of `priors` times exp(`logs`), and leaves each term's share of it in `priors`.
double update(Weights& priors, const Weights& logs) {
  const double top = std::ranges::max(logs);
  for (std::size_t state = 0; state < logs.size(); ++state) priors[state] *= std::exp(logs[state] - top);
  return top + std::log(normalise(priors));
}

}  // namespace

AlleleFrequency::AlleleFrequency(CopyLikelihoods likelihoods, double prior, std::span<const float> autozygosity)
    : likelihoods_(std::move(likelihoods)), prior_(prior), autozygosity_(autozygosity) {
  std::array<int, kMaxPloidy + 1> by_ploidy{};
  int chromosomes = 2;
  for (int sample = 0; sample < likelihoods_.samples(); ++sample) {
    ++by_ploidy[likelihoods_.of(sample).size() - 1];
    chromosomes += size_of(likelihoods_.of(sample)) - 1;
  }
  // The states are evenly spaced in log odds, where the spectrum's density of prior / f becomes prior * (1 - f).
  const double widest = std::log(chromosomes / kFewestCopies);
  const double step = 2 * widest / (kStates - 2);
  posteriors_[0] = 1;
  for (int state = 1; state < kStates; ++state) {
    frequencies_[state] = 1 / (1 + std::exp(widest - (step * (state - 1))));
    posteriors_[state] = prior * step * (1 - frequencies_[state]);
  }

  Weights absent = posteriors_;
  Weights logs{};
  for (int ploidy = 1; ploidy <= kMaxPloidy; ++ploidy) {
    for (int state = 1; by_ploidy[ploidy] > 0 && state < kStates; ++state)
      logs[state] += by_ploidy[ploidy] * ploidy * std::log1p(-frequencies_[state]);
  }
  StateProduct product;
  for (int sample = 0; sample < likelihoods_.samples(); ++sample) {
    if (likelihoods_.of(sample).size() > 1) product.multiply(likelihood_by_state(sample, likelihoods_.of(sample)));
  }
  phred_of_absence_ = 10 * std::numbers::log10e * (update(posteriors_, product.logs()) - update(absent, logs));
}

std::span<const Weights> AlleleFrequency::binomials(int ploidy) const {
  binomials_.resize(std::max<std::size_t>(binomials_.size(), std::max(ploidy, 2) + 1));
  std::vector<Weights>& table = binomials_[ploidy];
  if (!table.empty()) return table;
  table.resize(ploidy + 1);
  table[0].fill(1);
  for (int drawn = 1; drawn <= ploidy; ++drawn) {
    for (int copies = drawn; copies >= 0; --copies) {
      for (int state = 1; state < kStates; ++state) {
        table[copies][state] *= 1 - frequencies_[state];
        if (copies > 0) table[copies][state] += table[copies - 1][state] * frequencies_[state];
      }
    }
    table[drawn][0] = kPrivateShare * prior_ / drawn;
  }
  return table;
}

double AlleleFrequency::autozygosity_of(int sample, int ploidy) const {
  return ploidy == 2 && sample >= 0 && !autozygosity_.empty() ? autozygosity_[sample] : 0;
}

Weights AlleleFrequency::likelihood_by_state(int sample, std::span<const float> by_copies) const {
  const int ploidy = size_of(by_copies) - 1;
  const double inbred = autozygosity_of(sample, ploidy);
  const std::span<const Weights> table = binomials(ploidy);
  Weights sums;
  const double on_reference = kLeastFactor + (inbred * by_copies.front());
  const double gain = inbred * (by_copies.back() - by_copies.front());
  for (int state = 0; state < kStates; ++state) sums[state] = on_reference + (gain * frequencies_[state]);
  sums[0] += inbred * by_copies.back() * kPrivateShare * prior_;
  for (int copies = 0; copies <= ploidy; ++copies) {
    const double likelihood = (1 - inbred) * by_copies[copies];
    for (int state = 0; state < kStates; ++state) sums[state] += likelihood * table[copies][state];
  }
  return sums;
}

Weights AlleleFrequency::without(std::span<const int> samples) const {
  Weights weights = posteriors_;
  for (const int sample : samples) {
    if (likelihoods_.of(sample).size() == 1) continue;
    const Weights own = likelihood_by_state(sample, likelihoods_.of(sample));
    for (int state = 0; state < kStates; ++state) weights[state] /= own[state];
    normalise(weights);
  }
  return weights;
}

void AlleleFrequency::predict(const Weights& weights, int sample, std::span<double> by_copies) const {
  const auto mean = [&](const Weights& values) {
    return std::transform_reduce(weights.begin(), weights.end(), values.begin(), 0.0);
  };
  const int ploidy = size_of(by_copies) - 1;
  const double inbred = autozygosity_of(sample, ploidy);
  for (int copies = 0; copies <= ploidy; ++copies) by_copies[copies] = (1 - inbred) * mean(binomials(ploidy)[copies]);
  if (inbred == 0) return;
  const double frequency = mean(frequencies_) + (weights[0] * kPrivateShare * prior_);
  by_copies.front() += inbred * (1 - frequency);
  by_copies.back() += inbred * frequency;
}

}  // namespace plait::cohort
