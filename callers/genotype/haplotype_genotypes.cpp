#include "callers/genotype/haplotype_genotypes.hpp"

#include <cmath>
#include <numeric>

#include "plait/detail/base/multisets.hpp"

namespace plait {

void HaplotypeGenotypes::start(const ScoredWindow& window, const ErrorModel& model, int samples, int ploidy,
                               Divergence divergence) {
  ploidy_ = ploidy;
  priors_.start(window, model, ploidy, divergence);
  events_ = size_of(window.events);
  members_.clear();
  log10_priors_.clear();
  std::vector<int> set(ploidy);
  for (bool more = true; more; more = next_multiset(set, size_of(window.haplotypes))) {
    members_.insert(members_.end(), set.begin(), set.end());
    log10_priors_.push_back(priors_.log10_of_set(set));
  }
  log10_posteriors_.clear();
  log10_evidence_.resize(samples);
  for (int sample = 0; sample < samples; ++sample)
    log10_posteriors_.insert(log10_posteriors_.end(), log10_priors_.begin(), log10_priors_.end());
}

template <class Stray>
void HaplotypeGenotypes::add_likelihoods(const Fragments& fragments, int sample, Stray stray, std::span<double> log10s,
                                         Mixture overall) {
  // A factor is within the fragments' least likelihood and 1e6, so this many of them stay in range.
  const int factors = std::min(48, 290 / fragments.orders_of_magnitude());
  const Range own = fragments.of_sample(sample);
  for (int first = own.begin; first < own.end; first += factors) {
    products_.assign(count(), 1.0);
    for (int fragment = first; fragment < std::min(own.end, first + factors); ++fragment) {
      const std::span<const double> likelihoods = fragments.likelihoods(fragment);
      const double elsewhere = stray(fragment);
      // Two haplotypes are the rule, and their sets are in an order that needs no table.
      double* product = products_.data();
      for (std::size_t second = 0; ploidy_ == 2 && second < likelihoods.size(); product += ++second) {
        const double on_second = likelihoods[second];
        for (std::size_t other = 0; other <= second; ++other)
          product[other] *= elsewhere + likelihoods[other] + on_second;
      }
      for (int set = 0; ploidy_ != 2 && set < count(); ++set) {
        double sum = elsewhere;
        for (const int member : members(set)) sum += likelihoods[member];
        products_[set] *= sum;
      }
    }
    for (int set = 0; set < count(); ++set) log10s[set] += std::log10(products_[set]);
  }
  for (int set = 0; fragments.have_duplications() && set < count(); ++set)
    log10s[set] +=
        fragments.log10_exposure(sample, overall.other + (overall.own * fragments.mean_duplicated(members(set))));
}

void HaplotypeGenotypes::log10_likelihoods(const Fragments& fragments, int sample, std::span<const Mixture> mixtures,
                                           Mixture overall, std::vector<double>& log10s) {
  Log10Product own;
  for (const Mixture& mixture : mixtures) own.multiply(mixture.own / ploidy_);
  log10s.assign(count(), own.value());
  const int first = fragments.of_sample(sample).begin;
  add_likelihoods(
      fragments, sample,
      [&](int fragment) { return ploidy_ * mixtures[fragment - first].other / mixtures[fragment - first].own; }, log10s,
      overall);
}

// The other person has the reference, or else varies here: that is as rare as the sample's own variants, and any
// haplotype may be theirs.
void HaplotypeGenotypes::score(const Fragments& fragments, int sample, double contamination) {
  if (ploidy_ == 0) return;
  const double weight = ploidy_ * contamination / (1 - contamination);
  add_likelihoods(
      fragments, sample, [&](int fragment) { return weight * fragments.likelihoods(fragment)[0]; },
      posteriors_of(sample));
  if (contamination > 0 && events_ > 0) {
    contaminated_ = log10_priors_;
    add_likelihoods(
        fragments, sample,
        [&](int fragment) {
          const std::span<const double> on = fragments.likelihoods(fragment);
          return weight * std::accumulate(on.begin(), on.end(), 0.0) / size_of(on);
        },
        contaminated_);
    double log10_varies = priors_.log10_of_haplotype(bit(0));
    for (int event = 1; event < events_; ++event)
      log10_varies = std::max(log10_varies, priors_.log10_of_haplotype(bit(event)));
    for (int set = 0; set < count(); ++set) add_to_posterior(sample, set, log10_varies + contaminated_[set]);
  }
  // The products are of sums over the members and the contaminant, where a likelihood is their mean.
  log10_evidence_[sample] = normalise(sample) - (fragments.of_sample(sample).length() * std::log10(ploidy_ + weight));
}

int HaplotypeGenotypes::likeliest(int sample) const {
  int best = 0;
  for (int set = 1; set < count(); ++set)
    best = log10_posterior(sample, set) > log10_posterior(sample, best) ? set : best;
  return best;
}

void HaplotypeGenotypes::add_to_posterior(int sample, int set, double log10_term) {
  Log10Sum sum;
  sum.add(log10_posterior(sample, set));
  sum.add(log10_term);
  posteriors_of(sample)[set] = sum.value();
}

void HaplotypeGenotypes::scale(int sample, double log10_factor) {
  for (double& posterior : posteriors_of(sample)) posterior += log10_factor;
}

double HaplotypeGenotypes::normalise(int sample) {
  Log10Sum total;
  for (const double posterior : posteriors_of(sample)) total.add(posterior);
  const double log10_total = total.value();
  scale(sample, -log10_total);
  return log10_total;
}

}  // namespace plait
