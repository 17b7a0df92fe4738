#pragma once
// Detects collapsed paralogs: regions of which the sample has more copies than the reference.
//
// An HMM runs forward-backward over the bins around a window (docs/model.md, "Collapsed paralogs"). A state is a depth
// and a density of heterozygous SNPs. A diverged haplotype has dense SNPs at the usual depth, and a recent duplication
// has high depth with few SNPs. Only a collapsed paralog has both, over kilobases.

#include <array>
#include <numeric>
#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::model {

/// The depths of the collapsed states, as multiples of the expected depth.
inline constexpr std::array kCollapsedDepths = {1.5, 2.0, 3.0, 5.0, 12.0};
/// The HMM covers this many bins on each side of a window's middle.
inline constexpr int kContextBins = 18;

/// Posterior probabilities. All are 0 if the HMM did not run.
struct CopyNumberEvidence {
  std::array<double, kCollapsedDepths.size()> collapsed{};
  double duplicated = 0;  ///< of extra copies that differ no more than the sample's own chromosomes do

  [[nodiscard]] double any_collapsed() const { return std::accumulate(collapsed.begin(), collapsed.end(), 0.0); }
};

/// One sample's bins along a stretch of a contig.
struct CoverageTrack {
  std::span<const CoverageBin> bins;
  int first_bin = 0;  ///< the index of `bins[0]` in the contig
  Bases ref;
  int origin = 0;  ///< the contig position of `ref[0]`
  std::string_view contig;
  int contig_length = 0;
};

/// The evidence at the bin of `range` that is most likely collapsed. `heterozygosity` is the sample's, per base.
CopyNumberEvidence infer_copy_number(const CoverageTrack& track, Range range, const EvenCoverage& coverage,
                                     double heterozygosity);

}  // namespace plait::model
