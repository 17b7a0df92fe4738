#include "callers/model/haplotype_priors.hpp"

#include <cmath>
#include <utility>

#include "plait/detail/base/multisets.hpp"
#include "plait/detail/base/phred.hpp"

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

constexpr auto kFactorials = [] {
  std::array<double, kMaxEvents + 1> factorials{1};
  for (int n = 1; n <= kMaxEvents; ++n) factorials[n] = factorials[n - 1] * n;
  return factorials;
}();

/// The variants of a cluster tend to lie on the same chromosomes: the first, the second or both. This is the
/// Dirichlet-multinomial probability of a placement with these three counts, over its probability with equal thirds.
double placement_factor(int first, int second, int both) {
  static constexpr auto kByTotal = [] {
    std::array<double, kMaxEvents + 1> factors{1};
    for (int n = 1; n <= kMaxEvents; ++n) factors[n] = factors[n - 1] * 3 / (n + 2);
    return factors;
  }();
  return kByTotal[first + second + both] * (kFactorials[first] * kFactorials[second]) * kFactorials[both];
}

/// For each kind of cluster, the probability that none of so many bases varies.
std::array<double, kClusterKinds.size()> invariant_chances(int bases) {
  const auto compute = [](int span) {
    return std::array{std::exp(-kClusterKinds[0].rate * span), std::exp(-kClusterKinds[1].rate * span)};
  };
  static const auto table = [&] {
    std::array<std::array<double, kClusterKinds.size()>, 512> chances{};
    for (int span = 0; span < size_of(chances); ++span) chances[span] = compute(span);
    return chances;
  }();
  return bases >= 0 && bases < size_of(table) ? table[bases] : compute(bases);
}

void fill_powers(double base, std::span<double> powers) {
  double power = 1;
  for (double& next : powers) next = std::exchange(power, power * base);
}

}  // namespace

void HaplotypePriors::start(const ScoredWindow& window, const ErrorModel& model, int ploidy, Divergence divergence) {
  events_ = window.events;
  haplotypes_ = window.haplotypes;
  substitutions_ = 0;
  const double paralogous = std::max<double>(kParalogDivergence / model.snp_heterozygosity(), divergence.heterozygous);
  for (int index = 0; index < size_of(events_); ++index) {
    const Event& event = events_[index];
    const double log10_indel = event.is_snp() ? 0 : model.log10_prior(event, window.ref);
    const double prior = event.is_snp() ? model.snp_prior(event, window.ref) : power_of_ten(log10_indel);
    const bool diverges = event.is_snp() || log10_indel < kLog10NonRepeatIndel;
    substitutions_ |= diverges ? bit(index) : 0;
    heterozygous_[index] = diverges ? prior * divergence.heterozygous : prior;
    homozygous_[index] = diverges ? prior * divergence.homozygous : prior;
    paralogous_[index] = diverges ? prior * paralogous : prior;
  }

  // A diploid has one homozygous variant for every two heterozygous ones.
  const double usual_rate = model.snp_heterozygosity() * (ploidy == 1 ? 1 : 1.5);
  const std::size_t clustered = count_bits(substitutions_);
  for (std::size_t kind = 0; kind < kClusterKindCount && clustered > 1; ++kind) {
    const auto ratio = [&](double times) {
      return std::clamp(kClusterKinds[kind].rate / (usual_rate * times), 1.0, kMaxClusterRatio);
    };
    fill_powers(ratio(divergence.heterozygous), std::span(ratios_[kind].heterozygous).first(clustered));
    fill_powers(ratio(divergence.homozygous), std::span(ratios_[kind].homozygous).first(clustered));
  }

  if (std::exchange(ploidy_, ploidy) == ploidy) return;
  // In the neutral allele frequency spectrum, c copies are 1/c as common as one. They may be on any c chromosomes.
  for (int copies = 1; copies <= ploidy; ++copies)
    copy_priors_[copies] = 1 / (copies * static_cast<double>(multiset_count(ploidy - copies + 1, copies)));
}

// Clustered variants are a Poisson process with a higher rate. Each event after the first gains the ratio of the two
// rates, and the invariant bases between the events cost exp(-rate * span).
double HaplotypePriors::cluster_factor(u64 events, u64 homozygous, u64 first, u64 second) const {
  static_assert(kClusterKinds.size() == kClusterKindCount);
  events &= substitutions_;
  const u64 further = events & (events - 1);
  if (further == 0) return 1;
  const auto invariant = invariant_chances(events_[std::bit_width(events) - 1].pos - events_[lowest_bit(events)].pos);
  const double placement = ploidy_ != 2 ? 1
                                        : placement_factor(count_bits(events & first), count_bits(events & second),
                                                           count_bits(events & homozygous));
  double factor = 1;
  for (std::size_t kind = 0; kind < kClusterKindCount; ++kind)
    factor += kClusterKinds[kind].share * placement * ratios_[kind].homozygous[count_bits(further & homozygous)] *
              ratios_[kind].heterozygous[count_bits(further & ~homozygous)] * invariant[kind];
  return factor;
}

Wide HaplotypePriors::of_genotype(std::span<const int> members) const {
  WideProduct prior;
  if (ploidy_ == 2) {
    const u64 first = haplotypes_[members[0]];
    const u64 second = haplotypes_[members[1]];
    for (u64 left = first | second; left != 0; left &= left - 1)
      prior.multiply(of_event(lowest_bit(left), has_bit(first & second, lowest_bit(left)) ? 2 : 1));
    const double orderings = members[0] == members[1] ? 1 : 2;
    return prior.value() *
           Wide(orderings * cluster_factor(first | second, first & second, first & ~second, second & ~first));
  }
  double orderings = 1;
  u64 present = 0;
  u64 homozygous = ~u64{0};
  for (int i = 0, run = 0; i < ploidy_; ++i) {
    run = i > 0 && members[i] == members[i - 1] ? run + 1 : 1;
    orderings *= (i + 1.0) / run;
    present |= haplotypes_[members[i]];
    homozygous &= haplotypes_[members[i]];
  }
  for (u64 left = present; left != 0; left &= left - 1) {
    int copies = 0;
    for (const int member : members) copies += has_bit(haplotypes_[member], lowest_bit(left)) ? 1 : 0;
    prior.multiply(of_event(lowest_bit(left), copies));
  }
  return prior.value() * Wide(orderings * cluster_factor(present, homozygous, 0, 0));
}

Wide HaplotypePriors::of_haplotype(u64 events) const {
  if (events == 0) return Wide(1);
  // Each event after the first must lie on the same chromosome.
  const double same_chromosome = 1.0 / std::max(ploidy_, 2);
  WideProduct prior;
  prior.multiply(heterozygous_[lowest_bit(events)]);
  for (u64 left = events & (events - 1); left != 0; left &= left - 1)
    prior.multiply(heterozygous_[lowest_bit(left)] * same_chromosome);
  return prior.value() * Wide(cluster_factor(events, 0, ploidy_ == 2 ? events : 0, 0));
}

Wide HaplotypePriors::of_paralog(u64 events) const {
  WideProduct prior;
  for (; events != 0; events &= events - 1) prior.multiply(paralogous_[lowest_bit(events)]);
  return prior.value();
}

}  // namespace plait::model
