#pragma once
// Whether a window lies in a stretch that the sample has more copies of than the reference.
//
// A hidden Markov model runs over the bins around the window. A state is a depth and a rate of heterozygous SNPs. A
// diverged haplotype has many hets at the usual depth, and a recent duplication a high depth with few. Only a collapsed
// copy has both, and over kilobases.

#include <array>
#include <numeric>
#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::model {

/// The depths of a collapsed stretch, as multiples of the expected one.
inline constexpr std::array kCollapsedDepths = {1.5, 2.0, 3.0, 5.0, 12.0};
/// The model looks at this many bins on each side of a window's middle.
inline constexpr int kContextBins = 18;

/// Posterior chances. Without any evidence they are 0.
struct CopyNumberEvidence {
  std::array<double, kCollapsedDepths.size()> collapsed{};
  double duplicated = 0;  ///< further copies that differ no more than the sample's own chromosomes do

  [[nodiscard]] double any_collapsed() const { return std::accumulate(collapsed.begin(), collapsed.end(), 0.0); }
};

/// One sample's bins along a stretch of a contig.
struct CoverageTrack {
  std::span<const CoverageBin> bins;
  int first_bin = 0;  ///< the contig's number for `bins[0]`
  Bases ref;
  int origin = 0;  ///< the contig position of `ref[0]`
  std::string_view contig;
  int contig_length = 0;
};

/// For the bin of `range` that is likeliest to be collapsed. `heterozygosity` is the sample's, for each base.
CopyNumberEvidence infer_copy_number(const CoverageTrack& track, Range range, const EvenCoverage& coverage,
                                     double heterozygosity);

}  // namespace plait::model
