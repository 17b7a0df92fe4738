#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::genotype {

/// The highest of a fragment's `likelihoods` on `haplotypes`, or 0 if there are none.
inline double best_among(std::span<const double> likelihoods, std::span<const int> haplotypes) {
  double best = 0;
  for (const int haplotype : haplotypes) best = std::max(best, likelihoods[haplotype]);
  return best;
}

/// A mask of the haplotypes that `best` does not beat by more than `ratio` times.
inline u64 rivals_among(std::span<const double> likelihoods, double best, double ratio) {
  u64 rivals = 0;
  for (int h = size_of(likelihoods) - 1; h >= 0; --h) rivals = (2 * rivals) + (best > ratio * likelihoods[h] ? 0 : 1);
  return rivals;
}

inline constexpr double kMinLikelihood = 1e-15;

/// A fragment supports an allele that explains it this many times better than the next: 10^0.2, as for GATK's AD.
inline constexpr double kDecisiveRatio = 1.585;

/// A window's observations: a read and its mate count as one fragment (docs/model.md, "Fragment likelihood").
class Fragments {
 public:
  void load(const ScoredWindow& window, bool use_mapq);

  [[nodiscard]] int count() const { return size_of(reads_); }
  [[nodiscard]] int haplotypes() const { return static_cast<int>(haplotypes_); }
  [[nodiscard]] Range reads(int fragment) const { return reads_[fragment]; }
  [[nodiscard]] u8 mapq(int fragment) const { return mapqs_[fragment]; }
  /// The number of fragments with a read over one of a mask of events.
  [[nodiscard]] int count_covering(u64 events) const {
    int count = 0;
    for (const u64 covered : covered_by_fragment_) count += (covered & events) != 0 ? 1 : 0;
    return count;
  }

  /// The fragment's likelihood on each haplotype, up to a factor. All reach kMinLikelihood; the best is 1 to 2.
  [[nodiscard]] std::span<const double> likelihoods(int fragment) const {
    return std::span(likelihoods_).subspan(fragment * haplotypes_, haplotypes_);
  }

  [[nodiscard]] double best_of(int fragment) const { return bests_[fragment].likelihood; }
  [[nodiscard]] int fittest(int fragment) const { return bests_[fragment].haplotype; }
  /// A mask of the fittest haplotype and those within kDecisiveRatio of it.
  [[nodiscard]] u64 rivals(int fragment) const { return bests_[fragment].rivals; }

  /// For a read of the window: the events that it covers, and its best likelihood.
  [[nodiscard]] u64 covered(int read) const { return covered_[read]; }
  [[nodiscard]] double best_likelihood(int read) const { return best_likelihoods_[read]; }

  /// The likelihoods lie within this many powers of ten.
  [[nodiscard]] int orders_of_magnitude() const { return orders_; }

  /// A read inside a tandem duplication fits both copies, and the pair-HMM adds the two. The haplotype must therefore
  /// pay for the extra reads that it predicts. The number of reads over the junction then distinguishes a heterozygous
  /// from a homozygous duplication, even if no read spans it.
  [[nodiscard]] bool have_duplications() const { return !duplicated_.empty(); }
  /// The mean number of duplicated bases on `haplotypes`.
  [[nodiscard]] double mean_duplicated(std::span<const int> haplotypes) const;
  /// log10 of that penalty on the likelihood, for a mean of `duplicated` bases.
  [[nodiscard]] double log10_exposure(double duplicated) const;

 private:
  struct Best {
    double likelihood;
    u64 rivals;
    int haplotype;
  };

  void find_duplications(const ScoredWindow& window);
  void add(const ScoredWindow& window, Range reads, bool use_mapq);

  std::size_t haplotypes_ = 0;
  int orders_ = 1;
  std::vector<int> duplicated_;  ///< by haplotype; empty if none has a duplication
  int read_count_ = 0;
  double starts_ = 1;  ///< the number of reference positions where a read in the window could start
  std::vector<Range> reads_;
  std::vector<u8> mapqs_;  ///< the lower of the mates'
  Buffer<double> likelihoods_;
  Buffer<Best> bests_;
  Buffer<u64> covered_by_fragment_;
  Buffer<u64> covered_;
  Buffer<double> best_likelihoods_;
};

}  // namespace plait::genotype
