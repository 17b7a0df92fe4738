#pragma once
// The priors of a sample's haplotype genotypes in a window (docs/model.md, "Priors").

#include <array>
#include <span>

#include "callers/model/sample_rates.hpp"
#include "plait/detail/base/multisets.hpp"
#include "plait/detail/base/wide.hpp"
#include "plait/detail/exec/workspace.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::model {

/// A fraction `share` of all variants lies in clusters, which vary at `rate` per base.
struct ClusterKind {
  double share;
  double rate;
};
inline constexpr int kClusterKinds = 2;
PLAIT_HD constexpr ClusterKind cluster_kind(int kind) {
  return kind == 0 ? ClusterKind{0.02, 0.02} : ClusterKind{0.005, 0.1};
}

struct ClusterTables {
  std::array<double, kMaxEvents + 1> factorials{1};
  std::array<double, kMaxEvents + 1> placements{1};  ///< the part of a placement's factor that follows from its total
  /// For each kind of cluster, the probability that none of so many bases varies.
  std::array<std::array<double, 256>, kClusterKinds> invariant{};

  PLAIT_HD constexpr ClusterTables() {
    for (int n = 1; n <= kMaxEvents; ++n) {
      factorials[n] = factorials[n - 1] * n;
      placements[n] = placements[n - 1] * 3 / (n + 2);
    }
    for (int kind = 0; kind < kClusterKinds; ++kind) {
      for (int bases = 0; bases < size_of(invariant[kind]); ++bases)
        invariant[kind][bases] = portable_exp(-cluster_kind(kind).rate * bases);
    }
  }
};

class HaplotypePriors {
 public:
  HaplotypePriors() = default;

  /// `window` must outlive it.
  template <LaneGroup Lanes>
  PLAIT_HD HaplotypePriors(Lanes lanes, Workspace& memory, const ScoredWindow& window, const SampleRates& rates,
                           int ploidy)
      : window_(&window), ploidy_(ploidy) {
    const int events = size_of(window.events);
    by_event_ =
        memory.fill(lanes, events, [&](int index) { return priors_of(window.events[index], window.ref, rates); })
            .data();
    substitutions_ = mask_where(lanes, events, [&](int index) { return by_event_[index].diverges; });
    // In the neutral allele frequency spectrum, c copies are 1/c as common as one. They may be on any c chromosomes.
    by_copies_ = memory
                     .fill(lanes, ploidy + 1,
                           [&](int copies) { return copies == 0 ? 1 : 1 / (copies * combinations(ploidy, copies)); })
                     .data();
    const int clustered = count_bits(substitutions_);
    if (clustered < 2) return;
    // A diploid has one homozygous variant for every two heterozygous ones.
    const double usual_rate = rates.variants.snp_heterozygosity * (ploidy == 1 ? 1 : 1.5);
    const std::span<RateRatios> ratios = memory.take<RateRatios>(clustered);
    lanes.each(kClusterKinds * 2, [&](int series) {
      constexpr double kMaxRatio = 100;
      const int times = series % 2 == 0 ? rates.divergence.heterozygous : rates.divergence.homozygous;
      const double ratio = clamp_to(cluster_kind(series / 2).rate / (usual_rate * times), 1.0, kMaxRatio);
      double power = 1;
      for (RateRatios& next : ratios) {
        (series % 2 == 0 ? next.heterozygous : next.homozygous)[series / 2] = power;
        power *= ratio;
      }
    });
    ratios_ = ratios.data();
  }

  /// `members` are `ploidy` of the window's haplotypes, ascending.
  [[nodiscard]] PLAIT_HD Wide of_genotype(std::span<const int> members) const {
    const std::span<const u64> haplotypes = window_->haplotypes;
    WideProduct prior;
    if (ploidy_ == 2) {
      const u64 first = haplotypes[members[0]];
      const u64 second = haplotypes[members[1]];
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
      present |= haplotypes[members[i]];
      homozygous &= haplotypes[members[i]];
    }
    for (u64 left = present; left != 0; left &= left - 1) {
      int copies = 0;
      for (const int member : members) copies += has_bit(haplotypes[member], lowest_bit(left)) ? 1 : 0;
      prior.multiply(of_event(lowest_bit(left), copies));
    }
    return prior.value() * Wide(orderings * cluster_factor(present, homozygous, 0, 0));
  }

  /// The prior of one more true haplotype with these events. An artefact haplotype pays this too, so that a haplotype
  /// with many events is no cheaper as an artefact.
  [[nodiscard]] PLAIT_OUTLINED Wide of_haplotype(u64 events) const {
    if (events == 0) return Wide(1);
    // Each event after the first must lie on the same chromosome.
    const double same_chromosome = 1.0 / max_of(ploidy_, 2);
    WideProduct prior;
    prior.multiply(by_event_[lowest_bit(events)].heterozygous);
    for (u64 left = events & (events - 1); left != 0; left &= left - 1)
      prior.multiply(by_event_[lowest_bit(left)].heterozygous * same_chromosome);
    return prior.value() * Wide(cluster_factor(events, 0, ploidy_ == 2 ? events : 0, 0));
  }

  /// The same for a paralog that the reference lacks.
  [[nodiscard]] PLAIT_HD Wide of_paralog(u64 events) const {
    WideProduct prior;
    for (; events != 0; events &= events - 1) prior.multiply(by_event_[lowest_bit(events)].paralogous);
    return prior.value();
  }

  /// The prior that `copies` particular chromosomes have the event and the others lack it, without clustering.
  [[nodiscard]] PLAIT_HD double of_event(int event, int copies) const {
    const EventPriors& priors = by_event_[event];
    return copies == 0 ? 1 : (copies == ploidy_ ? priors.homozygous : priors.heterozygous) * by_copies_[copies];
  }

 private:
  /// An event's prior with the divergence of a heterozygous event, a homozygous one and a paralog's.
  struct EventPriors {
    double heterozygous;
    double homozygous;
    double paralogous;
    bool diverges;  ///< a SNP or an indel outside repeats, whose rate follows the divergence
  };

  /// For each kind of cluster: one power of its rate over the usual rate.
  struct RateRatios {
    std::array<double, kClusterKinds> heterozygous;
    std::array<double, kClusterKinds> homozygous;
  };

  PLAIT_HD static EventPriors priors_of(const Event& event, Bases ref, const SampleRates& rates) {
    constexpr double kParalogDivergence = 0.02;  ///< differences from the reference, per base
    /// An indel with a higher log10 prior than this counts as an STR indel.
    constexpr double kLog10NonRepeatIndel = -3.7;
    const double log10_indel = event.is_snp() ? 0 : rates.variants.log10_prior(event, ref);
    const double prior = event.is_snp() ? rates.variants.snp_prior(event, ref) : power_of_ten(log10_indel);
    if (!event.is_snp() && log10_indel >= kLog10NonRepeatIndel) return {prior, prior, prior, false};
    const Divergence divergence = rates.divergence;
    return {prior * divergence.heterozygous, prior * divergence.homozygous,
            prior * max_of<double>(kParalogDivergence / rates.variants.snp_heterozygosity, divergence.heterozygous),
            true};
  }

  /// How many times more probable clustering makes the events than if they were independent. `first` and `second` are
  /// the events on only one chromosome of a diploid.
  [[nodiscard]] PLAIT_OUTLINED double cluster_factor(u64 events, u64 homozygous, u64 first, u64 second) const {
    // Without the initialiser, nvcc fills the GPU's copy with zeros.
    static constexpr auto kTables = ClusterTables();
    events &= substitutions_;
    const u64 further = events & (events - 1);
    if (further == 0) return 1;
    // The variants of a cluster tend to lie on the same chromosomes: the first, the second or both. This is the
    // Dirichlet-multinomial probability of their placement, over its probability with equal thirds.
    const std::array counts = {count_bits(events & first), count_bits(events & second),
                               count_bits(events & homozygous)};
    const double placement = ploidy_ != 2 ? 1
                                          : kTables.placements[counts[0] + counts[1] + counts[2]] *
                                                (kTables.factorials[counts[0]] * kTables.factorials[counts[1]]) *
                                                kTables.factorials[counts[2]];
    // Clustered variants are a Poisson process with a higher rate. Each event after the first gains the ratio of the
    // two rates, and the invariant bases between the events cost exp(-rate * span).
    const int span = window_->events[highest_bit(events)].pos - window_->events[lowest_bit(events)].pos;
    double factor = 1;
    for (int kind = 0; kind < kClusterKinds; ++kind) {
      const double invariant = span < size_of(kTables.invariant[kind]) ? kTables.invariant[kind][span]
                                                                       : portable_exp(-cluster_kind(kind).rate * span);
      factor += cluster_kind(kind).share * placement * ratios_[count_bits(further & homozygous)].homozygous[kind] *
                ratios_[count_bits(further & ~homozygous)].heterozygous[kind] * invariant;
    }
    return factor;
  }

  const ScoredWindow* window_ = nullptr;
  int ploidy_ = 0;
  u64 substitutions_ = 0;  ///< the events that diverge
  const EventPriors* by_event_ = nullptr;
  const double* by_copies_ = nullptr;
  const RateRatios* ratios_ = nullptr;  ///< from the 0th power
};

}  // namespace plait::model
