#pragma once
// The priors of a sample's haplotype genotypes in a window (docs/model.md, "Priors").

#include <span>
#include <vector>

#include "callers/model/error_model.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::model {

class HaplotypePriors {
 public:
  /// `window` must outlive the calls below.
  void start(const ScoredWindow& window, const ErrorModel& model, int ploidy, Divergence divergence);

  /// `members` are `ploidy` of the window's haplotypes, ascending.
  [[nodiscard]] double log10_of_genotype(std::span<const int> members) const;

  /// The prior of one more true haplotype with these events. An artefact haplotype pays this too, so that a haplotype
  /// with many events is no cheaper as an artefact.
  [[nodiscard]] double log10_of_haplotype(u64 events) const;

  /// The same for a paralog that the reference lacks, which differs from it at about one base in 50.
  [[nodiscard]] double log10_of_paralog(u64 events) const;

  /// The prior that `copies` particular chromosomes have the event and the others lack it, without clustering.
  [[nodiscard]] double log10_of_event(int event, int copies) const;

 private:
  /// How many times more probable clustering makes the events than if they were independent. `first` and `second` are
  /// the events on only one chromosome of a diploid.
  [[nodiscard]] double cluster_factor(u64 events, u64 homozygous, u64 first, u64 second) const;
  [[nodiscard]] double plus_event_priors(double log10_prior, u64 events, double log10_divergence) const;

  std::span<const Event> events_;
  std::span<const u64> haplotypes_;
  int ploidy_ = 2;
  double heterozygous_rate_ = 0;
  double homozygous_rate_ = 0;
  double log10_heterozygous_ = 0;  ///< the sample's divergence
  double log10_homozygous_ = 0;
  double log10_paralogous_ = 0;
  u64 substitutions_ = 0;             ///< the SNPs and the indels outside repeats, whose rate follows the divergence
  std::vector<double> event_priors_;  ///< log10, by event
  std::vector<double> copy_priors_;   ///< log10, by number of copies
};

}  // namespace plait::model
