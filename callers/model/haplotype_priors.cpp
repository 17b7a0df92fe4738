#include "callers/model/haplotype_priors.hpp"

#include <cmath>

#include "plait/detail/base/multisets.hpp"

namespace plait::model {
namespace {

/// A share of all variants lies in stretches that vary at a higher rate for each base.
struct ClusterKind {
  double share;
  double rate;
};
constexpr std::array<ClusterKind, 2> kClusterKinds = {{{0.02, 0.02}, {0.005, 0.1}}};
constexpr double kMaxClusterRatio = 100;
constexpr double kParalogueRate = 0.02;
/// An indel with a higher prior owes it to its repeat.
constexpr double kLog10PlainIndel = -3.7;

double power(double base, int exponent) {
  double product = 1;
  for (; exponent > 0; --exponent) product *= base;
  return product;
}

/// The variants of a cluster tend to have the same carriers: one of two chromosomes, or both. This is the chance of a
/// given placing if the shares of the three are uniformly uncertain, over its chance if each has a third.
double placing_factor(std::array<int, 3> counts) {
  double factor = 1;
  int placed = 0;
  for (const int count : counts) {
    for (int same = 0; same < count; ++same) factor *= 3.0 * (same + 1) / (3 + placed++);
  }
  return factor;
}

}  // namespace

void HaplotypePriors::start(const ScoredWindow& window, const ErrorModel& model, int ploidy, Divergence divergence) {
  events_ = window.events;
  haplotypes_ = window.haplotypes;
  ploidy_ = ploidy;
  // For each two heterozygous variants, one is homozygous.
  const double usual_rate = model.snp_heterozygosity() * (ploidy == 1 ? 1 : 1.5);
  heterozygous_rate_ = usual_rate * divergence.heterozygous;
  homozygous_rate_ = usual_rate * divergence.homozygous;
  log10_heterozygous_ = std::log10(divergence.heterozygous);
  log10_homozygous_ = std::log10(divergence.homozygous);
  log10_paralogous_ = std::log10(kParalogueRate / model.snp_heterozygosity());
  event_priors_.clear();
  substitutions_ = 0;
  for (const Event& event : events_) {
    const double prior = model.log10_prior(event, window.ref);
    if (event.is_snp() || prior < kLog10PlainIndel) substitutions_ |= bit(size_of(event_priors_));
    event_priors_.push_back(prior);
  }

  // Under neutrality c copies are 1/c as common as one, and they may lie on any c of the chromosomes.
  copy_priors_.assign(1, 0.0);
  for (int copies = 1; copies <= ploidy; ++copies) {
    const auto placements = static_cast<double>(multiset_count(ploidy - copies + 1, copies));
    copy_priors_.push_back(-std::log10(copies * placements));
  }
}

double HaplotypePriors::log10_of_event(int event, int copies) const {
  if (copies == 0) return 0;
  const double divergence = copies == ploidy_ ? log10_homozygous_ : log10_heterozygous_;
  return event_priors_[event] + copy_priors_[copies] + (has_bit(substitutions_, event) ? divergence : 0);
}

// Given its first event, a Poisson process with a cluster's rate makes each further one likelier by the ratio of the
// rates, and pays for the bases between them that do not vary.
double HaplotypePriors::cluster_factor(u64 events, u64 everywhere, u64 first, u64 second) const {
  events &= substitutions_;
  if (count_bits(events) < 2) return 1;
  const int span = events_[std::bit_width(events) - 1].pos - events_[lowest_bit(events)].pos;
  const u64 further = events & (events - 1);
  const double placing =
      ploidy_ != 2
          ? 1
          : placing_factor({count_bits(events & first), count_bits(events & second), count_bits(events & everywhere)});
  double factor = 1;
  for (const ClusterKind kind : kClusterKinds) {
    const auto ratio = [&](double usual, u64 among) {
      return power(std::clamp(kind.rate / usual, 1.0, kMaxClusterRatio), count_bits(further & among));
    };
    factor += kind.share * placing * ratio(homozygous_rate_, everywhere) * ratio(heterozygous_rate_, ~everywhere) *
              std::exp(-kind.rate * span);
  }
  return factor;
}

double HaplotypePriors::log10_of_genotype(std::span<const int> members) const {
  double orderings = 1;
  u64 present = 0;
  u64 everywhere = ~u64{0};
  for (int i = 0, run = 0; i < ploidy_; ++i) {
    run = i > 0 && members[i] == members[i - 1] ? run + 1 : 1;
    orderings *= (i + 1.0) / run;
    present |= haplotypes_[members[i]];
    everywhere &= haplotypes_[members[i]];
  }
  const auto only_on = [&](int copy) { return ploidy_ == 2 ? haplotypes_[members[copy]] & ~everywhere : 0; };
  double prior = std::log10(orderings * cluster_factor(present, everywhere, only_on(0), only_on(1)));
  for (; present != 0; present &= present - 1) {
    const int event = lowest_bit(present);
    int copies = 0;
    for (const int member : members) copies += has_bit(haplotypes_[member], event) ? 1 : 0;
    prior += log10_of_event(event, copies);
  }
  return prior;
}

double HaplotypePriors::log10_of_haplotype(u64 events) const {
  if (events == 0) return 0;
  // Each event after the first must lie on the same chromosome.
  const int chromosomes = std::max(ploidy_, 2);
  double prior =
      std::log10(cluster_factor(events, 0, ploidy_ == 2 ? events : 0, 0) / power(chromosomes, count_bits(events) - 1));
  for (; events != 0; events &= events - 1) {
    const int event = lowest_bit(events);
    prior += event_priors_[event] + (has_bit(substitutions_, event) ? log10_heterozygous_ : 0);
  }
  return prior;
}

double HaplotypePriors::log10_of_paralogue(u64 events) const {
  const double divergence = std::max(log10_paralogous_, log10_heterozygous_);
  double prior = 0;
  for (; events != 0; events &= events - 1) {
    const int event = lowest_bit(events);
    prior += event_priors_[event] + (has_bit(substitutions_, event) ? divergence : 0);
  }
  return prior;
}

}  // namespace plait::model
