#pragma once
// Detects collapsed paralogs: regions of which the sample has more copies than the reference.
//
// An HMM runs forward-backward over the bins around a window (docs/model.md, "Collapsed paralogs"). A state is a depth
// and a density of heterozygous SNPs. A diverged haplotype has dense SNPs at the usual depth, and a recent duplication
// has high depth with few SNPs. Only a collapsed paralog has both, over kilobases.

#include <array>
#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::model {

inline constexpr int kCollapsedLevels = 5;

/// The depth of a collapsed state, as a multiple of the expected depth.
PLAIT_HD inline double collapsed_depth(int level) {
  static constexpr std::array<double, kCollapsedLevels> kDepths = {1.5, 2, 3, 5, 12};
  return kDepths[level];
}

/// The HMM covers this many bins on each side of a window's middle.
inline constexpr int kContextBins = 18;

/// Posterior probabilities. All are 0 if the HMM did not run.
struct CopyNumberEvidence {
  std::array<double, kCollapsedLevels> collapsed{};
  double duplicated = 0;  ///< of extra copies that differ no more than the sample's own chromosomes do

  [[nodiscard]] PLAIT_HD double any_collapsed() const {
    double sum = 0;
    for (const double posterior : collapsed) sum += posterior;
    return sum;
  }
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

/// Runs the HMM around the windows of one track. Neighbouring windows share most of their bins, whose emissions it
/// keeps.
class CopyNumberModel {
 public:
  /// The depth levels are the expected depth, a coverage wave two standard deviations above it, and the collapsed ones.
  static constexpr std::size_t kLevels = 2 + kCollapsedLevels;
  /// Each level has two states: the sample's usual density of heterozygous SNPs, then a high density.
  using ByState = std::array<double, 2 * kLevels>;

  /// `heterozygosity` is the sample's, per base. `coverage` and the track's arrays must outlive this.
  CopyNumberModel(const CoverageTrack& track, const EvenCoverage& coverage, double heterozygosity);

  /// The evidence at the bin of `range` that is most likely collapsed.
  CopyNumberEvidence infer(Range range);

 private:
  struct KnownBin {
    int bin = -1;
    ByState emissions{};
  };

  [[nodiscard]] CoverageBin bin_at(int bin) const { return track_.bins[bin - track_.first_bin]; }
  [[nodiscard]] double expected_bases(int bin) const;
  [[nodiscard]] bool is_deep(int middle, Range bins) const;
  const ByState& emissions(int bin);

  CoverageTrack track_;
  const EvenCoverage* coverage_;
  double usual_bases_;
  double least_bases_;  ///< the lowest that `expected_bases` gives
  double usual_het_bins_;
  double dense_het_bins_;
  double variance_;
  std::array<double, kLevels> depths_{};
  std::array<double, kLevels> log_depths_{};
  std::array<KnownBin, 64> known_;  ///< by bin, modulo its size
};

}  // namespace plait::model
