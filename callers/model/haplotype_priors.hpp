#pragma once
// The priors of a sample's haplotype genotypes in a window (docs/model.md, "Priors").

#include <array>
#include <span>

#include "callers/model/error_model.hpp"
#include "plait/detail/base/wide.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::model {

class HaplotypePriors {
 public:
  /// `window` must outlive the calls below.
  void start(const ScoredWindow& window, const ErrorModel& model, int ploidy, Divergence divergence);

  /// `members` are `ploidy` of the window's haplotypes, ascending.
  [[nodiscard]] Wide of_genotype(std::span<const int> members) const;

  /// The prior of one more true haplotype with these events. An artefact haplotype pays this too, so that a haplotype
  /// with many events is no cheaper as an artefact.
  [[nodiscard]] Wide of_haplotype(u64 events) const;

  /// The same for a paralog that the reference lacks, which differs from it at about one base in 50.
  [[nodiscard]] Wide of_paralog(u64 events) const;

  /// The prior that `copies` particular chromosomes have the event and the others lack it, without clustering.
  [[nodiscard]] double of_event(int event, int copies) const {
    return copies == 0 ? 1 : (copies == ploidy_ ? homozygous_ : heterozygous_)[event] * copy_priors_[copies];
  }

 private:
  static constexpr std::size_t kClusterKindCount = 2;
  using ByEvent = std::array<double, kMaxEvents>;

  /// For one kind of cluster: the powers of its rate over the usual rate, from the 0th.
  struct RateRatios {
    ByEvent heterozygous;
    ByEvent homozygous;
  };

  /// How many times more probable clustering makes the events than if they were independent. `first` and `second` are
  /// the events on only one chromosome of a diploid.
  [[nodiscard]] double cluster_factor(u64 events, u64 homozygous, u64 first, u64 second) const;

  std::span<const Event> events_;
  std::span<const u64> haplotypes_;
  int ploidy_ = -1;
  u64 substitutions_ = 0;  ///< the SNPs and the indels outside repeats, whose rate follows the divergence
  /// Each event's prior, with the divergence of a heterozygous event, a homozygous one and a paralog's.
  ByEvent heterozygous_{};
  ByEvent homozygous_{};
  ByEvent paralogous_{};
  std::array<double, kMaxPloidy + 1> copy_priors_{};  ///< by number of copies
  std::array<RateRatios, kClusterKindCount> ratios_{};
};

}  // namespace plait::model
