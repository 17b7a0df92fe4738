#pragma once
// The prior of a sample's haplotypes in a window. docs/model.md gives the formula.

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

  /// Of one more haplotype with these events, were it the sample's own. An artefact pays this too, so that a haplotype
  /// of many events is no cheaper as an artefact.
  [[nodiscard]] double log10_of_haplotype(u64 events) const;

  /// The same for a copy that the reference lacks, which differs from it at every fiftieth base or so.
  [[nodiscard]] double log10_of_paralogue(u64 events) const;

  /// That `copies` given chromosomes of a sample have the event and the others lack it, whatever lies near it.
  [[nodiscard]] double log10_of_event(int event, int copies) const;

 private:
  /// How many times likelier the events are than if each came alone, since they may be a cluster. Those in `everywhere`
  /// are homozygous, and those in `first` and `second` lie on one of two chromosomes.
  [[nodiscard]] double cluster_factor(u64 events, u64 everywhere, u64 first, u64 second) const;

  std::span<const Event> events_;
  std::span<const u64> haplotypes_;
  int ploidy_ = 2;
  double heterozygous_rate_ = 0;
  double homozygous_rate_ = 0;
  double log10_heterozygous_ = 0;  ///< the sample's divergence
  double log10_homozygous_ = 0;
  double log10_paralogous_ = 0;
  u64 substitutions_ = 0;  ///< the SNPs and the indels outside repeats, whose rate follows the divergence
  std::vector<double> event_priors_;
  std::vector<double> copy_priors_;
};

}  // namespace plait::model
