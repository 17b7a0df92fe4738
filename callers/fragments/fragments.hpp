#pragma once

#include <span>
#include <vector>

#include "callers/fragments/columns.hpp"
#include "plait/detail/base/wide.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::fragments {

inline constexpr double kMinLikelihood = 1e-15;

/// A window's observations: a read and its mate count as one fragment (docs/model.md, "Fragment likelihood").
class Fragments {
 public:
  void load(const ScoredWindow& window, bool use_mapq);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int haplotypes() const { return haplotypes_; }
  /// One read, or two mates.
  [[nodiscard]] Range reads(int fragment) const { return {first_reads_[fragment], first_reads_[fragment + 1]}; }
  /// The lower of the mates'.
  [[nodiscard]] u8 mapq(int fragment) const { return mapqs_[fragment]; }
  /// A mask of the events that one of its reads covers.
  [[nodiscard]] u64 covered(int fragment) const { return covered_[fragment]; }
  /// The number of fragments with a read over one of a mask of events.
  [[nodiscard]] int count_covering(u64 events) const;

  /// The fragment's first read over one of a mask of events, or its last read if none is.
  [[nodiscard]] int read_at(int fragment, u64 events) const {
    const Range mates = reads(fragment);
    return mates.begin + (static_cast<int>((covered_by_read_[mates.begin] & events) == 0) * (mates.length() - 1));
  }
  /// For a read of the window: the events that it covers, and its best likelihood.
  [[nodiscard]] u64 covered_by_read(int read) const { return covered_by_read_[read]; }
  [[nodiscard]] double best_of_read(int read) const { return best_by_read_[read]; }

  /// A column for each haplotype, with each fragment's likelihood up to a factor. All reach kMinLikelihood, and a
  /// fragment's best is 1 to 2. The padding is 1.
  [[nodiscard]] const Columns& likelihoods() const { return likelihoods_; }
  [[nodiscard]] double likelihood(int fragment, int haplotype) const { return likelihoods_[haplotype][fragment]; }
  /// A column of each fragment's highest likelihood.
  [[nodiscard]] const double* bests() const { return bests_[0]; }
  /// The first haplotype that has it.
  [[nodiscard]] int fittest(int fragment) const { return static_cast<int>(fittest_[fragment]); }
  /// A mask of that haplotype and those that it does not beat by kDecisiveRatio.
  [[nodiscard]] u64 rivals(int fragment) const { return rivals_[fragment]; }

  /// A read inside a tandem duplication fits both copies, and the pair-HMM adds the two. The haplotype must therefore
  /// pay for the extra reads that it predicts. The number of reads over the junction then distinguishes a heterozygous
  /// from a homozygous duplication, even if no read spans it.
  [[nodiscard]] bool have_duplications() const { return !duplicated_.empty(); }
  /// The mean number of duplicated bases on `haplotypes`.
  [[nodiscard]] double mean_duplicated(std::span<const int> haplotypes) const;
  /// That penalty on the likelihood, for a mean of `duplicated` bases.
  [[nodiscard]] Wide exposure(double duplicated) const;

 private:
  void pair_mates(const ScoredWindow& window);
  void multiply_mates(const ScoredWindow& window);
  void allow_for_mismapping(std::span<const u64> haplotypes, bool use_mapq);
  void find_duplications(const ScoredWindow& window);

  int count_ = 0;
  int haplotypes_ = 0;
  std::vector<int> duplicated_;  ///< by haplotype; empty if none has a duplication
  int read_count_ = 0;
  double starts_ = 1;        ///< the number of reference positions where a read in the window could start
  Buffer<int> first_reads_;  ///< by fragment, and then the number of reads
  Buffer<u8> mapqs_;         ///< padded as a column is
  Buffer<u64> covered_;      ///< the same
  Buffer<u64> fittest_;      ///< the same
  Buffer<u64> rivals_;       ///< the same
  Columns likelihoods_;
  Columns bests_;
  Buffer<int> fragment_by_read_;
  Buffer<u64> covered_by_read_;
  Buffer<double> best_by_read_;
};

}  // namespace plait::fragments
