#pragma once

#include <span>
#include <vector>

#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::genotype {

inline constexpr double kLeastLikelihood = 1e-15;

/// A window's observations: a read and its mate count as one.
class Fragments {
 public:
  void load(const ScoredWindow& window, int samples, bool weigh_mapping_quality);

  [[nodiscard]] Range of_sample(int sample) const { return {starts_[sample], starts_[sample + 1]}; }
  [[nodiscard]] Range reads(int fragment) const { return reads_[fragment]; }
  [[nodiscard]] u8 mapq(int fragment) const { return mapqs_[fragment]; }

  /// The fragment's likelihood on each haplotype, up to a factor: at least kLeastLikelihood, and the best is 1 to 2.
  [[nodiscard]] std::span<const double> likelihoods(int fragment) const {
    return std::span(likelihoods_).subspan(fragment * haplotypes_, haplotypes_);
  }

  [[nodiscard]] double best_of(int fragment) const { return bests_[fragment]; }

  /// For a read of the window: the events that it covers, and its best likelihood.
  [[nodiscard]] u64 covered(int read) const { return covered_[read]; }
  [[nodiscard]] double best_likelihood(int read) const { return best_likelihoods_[read]; }

  /// The likelihoods lie within this many powers of ten.
  [[nodiscard]] int orders_of_magnitude() const { return orders_; }

  /// A read inside a tandem duplication fits it twice, and the pair-HMM adds the two up. That is fair only if the
  /// duplication also pays for the further reads that it would give. Then the number of reads over the join tells one
  /// copy from two, where no read spans it.
  [[nodiscard]] bool have_duplications() const { return !duplicated_.empty(); }
  /// The duplicated bases of some haplotypes, on average.
  [[nodiscard]] double mean_duplicated(std::span<const int> haplotypes) const;
  /// log10 of what the sample's likelihood is multiplied by, for haplotypes with so many duplicated bases.
  [[nodiscard]] double log10_exposure(int sample, double duplicated) const;

 private:
  void find_duplications(const ScoredWindow& window, int samples);
  void add(const ScoredWindow& window, Range reads, bool weigh_mapping_quality);

  /// A sample's reads, and the number of places where one could start on the reference and lie in the window.
  struct Exposure {
    int reads = 0;
    double starts = 0;
  };

  std::size_t haplotypes_ = 0;
  int orders_ = 1;
  std::vector<int> duplicated_;  ///< by haplotype; empty if none has a duplication
  std::vector<Exposure> exposures_;
  std::vector<int> starts_;
  std::vector<Range> reads_;
  std::vector<u8> mapqs_;  ///< the lower of the mates'
  Buffer<double> likelihoods_;
  Buffer<double> bests_;
  Buffer<u64> covered_;
  Buffer<double> best_likelihoods_;
};

}  // namespace plait::genotype
