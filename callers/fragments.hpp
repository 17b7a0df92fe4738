#pragma once

#include <span>
#include <vector>

#include "plait/detail/buffer.hpp"
#include "plait/detail/window.hpp"

namespace plait {

/// A window's observations: a read and its mate count as one.
class Fragments {
 public:
  void load(const ScoredWindow& window, int samples, bool weigh_mapping_quality);

  [[nodiscard]] Range of_sample(int sample) const { return {starts_[sample], starts_[sample + 1]}; }
  [[nodiscard]] Range reads(int fragment) const { return reads_[fragment]; }
  [[nodiscard]] u8 mapq(int fragment) const { return mapqs_[fragment]; }

  /// The fragment's likelihood on each haplotype, up to a factor: at least 1e-5, and the best is 1 to 2.
  [[nodiscard]] std::span<const double> likelihoods(int fragment) const {
    return std::span(likelihoods_).subspan(fragment * haplotypes_, haplotypes_);
  }

  /// For a read of the window: the events that it covers, and its best likelihood.
  [[nodiscard]] u64 covered(int read) const { return covered_[read]; }
  [[nodiscard]] double best_likelihood(int read) const { return best_likelihoods_[read]; }

 private:
  void add(const ScoredWindow& window, Range reads, bool weigh_mapping_quality);

  std::size_t haplotypes_ = 0;
  std::vector<int> starts_;
  std::vector<Range> reads_;
  std::vector<u8> mapqs_;  ///< the lower of the mates'
  Buffer<double> likelihoods_;
  Buffer<u64> covered_;
  Buffer<double> best_likelihoods_;
};

}  // namespace plait
