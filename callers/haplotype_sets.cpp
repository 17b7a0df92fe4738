#include "callers/haplotype_sets.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "callers/multisets.hpp"

namespace plait {

void Log10Sum::add(double term) {
  constexpr double kNegligible = 20;
  const double gap = std::abs(term - top_);
  const double ratio = gap > kNegligible ? 0 : std::exp(-gap * std::numbers::ln10);
  rest_ = term > top_ ? (rest_ * ratio) + 1 : rest_ + ratio;
  top_ = std::max(top_, term);
}

double Log10Sum::value() const { return top_ + std::log10(rest_); }

void HaplotypeSets::start(const ScoredWindow& window, const ErrorModel& model, int samples, int ploidy) {
  ploidy_ = ploidy;
  event_priors_.clear();
  for (const Event& event : window.events) event_priors_.push_back(model.log10_prior(event, window.ref));

  // Under neutrality c copies are 1/c as common as one, and they may lie on any c of the chromosomes.
  copy_priors_.assign(1, 0.0);
  for (int copies = 1; copies <= ploidy; ++copies) {
    const auto placements = static_cast<double>(multiset_count(ploidy - copies + 1, copies));
    copy_priors_.push_back(-std::log10(copies * placements));
  }

  members_.clear();
  log10_priors_.clear();
  std::vector<int> set(ploidy);
  for (bool more = true; more; more = next_multiset(set, size_of(window.haplotypes))) {
    members_.insert(members_.end(), set.begin(), set.end());
    log10_priors_.push_back(prior_of(set, window));
  }
  log10_posteriors_.clear();
  for (int sample = 0; sample < samples; ++sample)
    log10_posteriors_.insert(log10_posteriors_.end(), log10_priors_.begin(), log10_priors_.end());
}

double HaplotypeSets::log10_event_prior(int event, int copies) const {
  return copies == 0 ? 0 : event_priors_[event] + copy_priors_[copies];
}

double HaplotypeSets::prior_of(std::span<const int> members, const ScoredWindow& window) const {
  double orderings = 1;
  u64 present = 0;
  for (int i = 0, run = 0; i < ploidy_; ++i) {
    run = i > 0 && members[i] == members[i - 1] ? run + 1 : 1;
    orderings *= (i + 1.0) / run;
    present |= window.haplotypes[members[i]];
  }
  double prior = std::log10(orderings);
  for (; present != 0; present &= present - 1) {
    const int event = std::countr_zero(present);
    int copies = 0;
    for (const int member : members) copies += has_bit(window.haplotypes[member], event) ? 1 : 0;
    prior += log10_event_prior(event, copies);
  }
  return prior;
}

template <class Stray>
void HaplotypeSets::add_likelihoods(const Fragments& fragments, int sample, Stray stray, std::span<double> log10s) {
  // A factor is within 1e-5 and 1e3, so this many of them stay in range.
  constexpr int kFactorsPerLog = 48;
  const Range own = fragments.of_sample(sample);
  for (int first = own.begin; first < own.end; first += kFactorsPerLog) {
    products_.assign(count(), 1.0);
    for (int fragment = first; fragment < std::min(own.end, first + kFactorsPerLog); ++fragment) {
      const std::span<const double> likelihoods = fragments.likelihoods(fragment);
      const double elsewhere = stray(likelihoods);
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
}

// The other person has the reference, or else varies here: that is as rare as the sample's own variants, and any
// haplotype may be theirs.
void HaplotypeSets::score(const Fragments& fragments, int sample, double contamination) {
  if (ploidy_ == 0) return;
  const double weight = ploidy_ * contamination / (1 - contamination);
  add_likelihoods(fragments, sample, [&](std::span<const double> on) { return weight * on[0]; }, posteriors_of(sample));
  if (contamination > 0 && !event_priors_.empty()) {
    contaminated_ = log10_priors_;
    add_likelihoods(
        fragments, sample,
        [&](std::span<const double> on) { return weight * std::accumulate(on.begin(), on.end(), 0.0) / size_of(on); },
        contaminated_);
    const double log10_varies = std::ranges::max(event_priors_);
    for (int set = 0; set < count(); ++set) add_to_posterior(sample, set, log10_varies + contaminated_[set]);
  }
  normalise(sample);
}

int HaplotypeSets::likeliest(int sample) const {
  int best = 0;
  for (int set = 1; set < count(); ++set)
    best = log10_posterior(sample, set) > log10_posterior(sample, best) ? set : best;
  return best;
}

void HaplotypeSets::add_to_posterior(int sample, int set, double log10_term) {
  Log10Sum sum;
  sum.add(log10_posterior(sample, set));
  sum.add(log10_term);
  posteriors_of(sample)[set] = sum.value();
}

void HaplotypeSets::normalise(int sample) {
  const std::span<double> posteriors = posteriors_of(sample);
  Log10Sum total;
  for (const double posterior : posteriors) total.add(posterior);
  const double log10_total = total.value();
  for (double& posterior : posteriors) posterior -= log10_total;
}

}  // namespace plait
