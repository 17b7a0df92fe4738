#include "callers/model/haplotype_priors.hpp"

#include <cmath>

#include "plait/detail/base/multisets.hpp"

namespace plait::model {
namespace {

/// A fraction `share` of all variants lies in clusters, which vary at `rate` per base.
struct ClusterKind {
  double share;
  double rate;
};
constexpr std::array<ClusterKind, 2> kClusterKinds = {{{0.02, 0.02}, {0.005, 0.1}}};
constexpr double kMaxClusterRatio = 100;     ///< of a cluster's rate to the usual rate
constexpr double kParalogDivergence = 0.02;  ///< differences from the reference, per base
/// An indel with a higher log10 prior than this counts as an STR indel, whose rate does not follow the divergence.
constexpr double kLog10NonRepeatIndel = -3.7;

double power(double base, int exponent) {
  double product = 1;
  for (; exponent > 0; --exponent) product *= base;
  return product;
}

/// The variants of a cluster tend to lie on the same chromosomes: the first, the second or both. This is the
/// Dirichlet-multinomial probability of a placement with these three counts, over its probability with equal thirds.
double placement_factor(std::array<int, 3> counts) {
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
  // A diploid has one homozygous variant for every two heterozygous ones.
  const double usual_rate = model.snp_heterozygosity() * (ploidy == 1 ? 1 : 1.5);
  heterozygous_rate_ = usual_rate * divergence.heterozygous;
  homozygous_rate_ = usual_rate * divergence.homozygous;
  log10_heterozygous_ = std::log10(divergence.heterozygous);
  log10_homozygous_ = std::log10(divergence.homozygous);
  log10_paralogous_ = std::log10(kParalogDivergence / model.snp_heterozygosity());
  event_priors_.clear();
  substitutions_ = 0;
  for (const Event& event : events_) {
    const double prior = model.log10_prior(event, window.ref);
    if (event.is_snp() || prior < kLog10NonRepeatIndel) substitutions_ |= bit(size_of(event_priors_));
    event_priors_.push_back(prior);
  }

  // In the neutral allele frequency spectrum, c copies are 1/c as common as one. They may be on any c chromosomes.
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

// Clustered variants are a Poisson process with a higher rate. Each event after the first gains the ratio of the two
// rates, and the invariant bases between the events cost exp(-rate * span).
double HaplotypePriors::cluster_factor(u64 events, u64 homozygous, u64 first, u64 second) const {
  events &= substitutions_;
  if (count_bits(events) < 2) return 1;
  const int span = events_[std::bit_width(events) - 1].pos - events_[lowest_bit(events)].pos;
  const u64 further = events & (events - 1);
  const double placement = ploidy_ != 2 ? 1
                                        : placement_factor({count_bits(events & first), count_bits(events & second),
                                                            count_bits(events & homozygous)});
  double factor = 1;
  for (const ClusterKind kind : kClusterKinds) {
    const auto ratio = [&](double usual, u64 among) {
      return power(std::clamp(kind.rate / usual, 1.0, kMaxClusterRatio), count_bits(further & among));
    };
    factor += kind.share * placement * ratio(homozygous_rate_, homozygous) * ratio(heterozygous_rate_, ~homozygous) *
              std::exp(-kind.rate * span);
  }
  return factor;
}

double HaplotypePriors::log10_of_genotype(std::span<const int> members) const {
  double orderings = 1;
  u64 present = 0;
  u64 homozygous = ~u64{0};
  for (int i = 0, run = 0; i < ploidy_; ++i) {
    run = i > 0 && members[i] == members[i - 1] ? run + 1 : 1;
    orderings *= (i + 1.0) / run;
    present |= haplotypes_[members[i]];
    homozygous &= haplotypes_[members[i]];
  }
  const auto only_on = [&](int copy) { return ploidy_ == 2 ? haplotypes_[members[copy]] & ~homozygous : 0; };
  double prior = std::log10(orderings * cluster_factor(present, homozygous, only_on(0), only_on(1)));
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
  const double factor = cluster_factor(events, 0, ploidy_ == 2 ? events : 0, 0);
  return plus_event_priors(std::log10(factor / power(chromosomes, count_bits(events) - 1)), events,
                           log10_heterozygous_);
}

double HaplotypePriors::log10_of_paralog(u64 events) const {
  return plus_event_priors(0, events, std::max(log10_paralogous_, log10_heterozygous_));
}

double HaplotypePriors::plus_event_priors(double log10_prior, u64 events, double log10_divergence) const {
  for (; events != 0; events &= events - 1) {
    const int event = lowest_bit(events);
    log10_prior += event_priors_[event] + (has_bit(substitutions_, event) ? log10_divergence : 0);
  }
  return log10_prior;
}

}  // namespace plait::model
