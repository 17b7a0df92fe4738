#pragma once
// How often reads err, and how often genomes vary, by context. docs/model.md gives the values.

#include <cmath>
#include <numbers>
#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::model {

/// Phred values for a gap that starts at each base: of an insertion, of a deletion, and that either goes on.
using GapColumns = std::array<u8*, 3>;

/// For each base of `ref`, a library's gap values in the most slippery repeat that it lies in.
PLAIT_HD inline void gap_profile(const GapTables& gaps, Bases ref, GapColumns profile) {
  for (int pos = 0; pos < size_of(ref); ++pos) profile[0][pos] = profile[1][pos] = kDefaultGapOpen;
  for (int pos = 0; pos < size_of(ref); ++pos) profile[2][pos] = kDefaultGapExtension;
  each_repeat(ref, [&](Range range, int period) {
    const u8 insertion = gaps.insertion[{period, range.length()}];
    const u8 deletion = gaps.deletion[{period, range.length()}];
    for (int pos = range.begin; pos < range.end; ++pos) {
      if (insertion + deletion >= profile[0][pos] + profile[1][pos]) continue;
      profile[0][pos] = insertion;
      profile[1][pos] = deletion;
      profile[2][pos] = gaps.extension[period - 1];
    }
  });
}

/// Base qualities are held within these. Errors made before sequencing set the upper end, whatever the instrument says.
inline constexpr u8 kMinBaseQuality = 2;
inline constexpr u8 kMaxBaseQuality = 40;

/// A read's cost is minus log10 of the likelihood that its base qualities predict for it, in these units. Whole numbers
/// have one sum in any order.
inline constexpr int kCostScale = 1 << 20;
/// The likelihood that a read comes from none of the haplotypes lies this many powers of ten under that.
inline constexpr int kUnexplained = 15;

inline double unexplained_likelihood(int cost) {
  return std::exp2(std::numbers::ln10 / std::numbers::ln2 *
                   -std::min(100.0, kUnexplained + (cost * (1.0 / kCostScale))));
}

/// How often a sample's two chromosomes differ at a base. The learnt indel priors scale with the second.
struct Heterozygosity {
  double snp = 1e-3;
  double indel = 1.25e-4;
};

class ErrorModel {
 public:
  explicit ErrorModel(LearntModel learnt, Heterozygosity heterozygosity = {});

  [[nodiscard]] const LearntModel& learnt() const { return learnt_; }

  /// By library.
  [[nodiscard]] std::span<const GapTables> gap_tables() const { return gap_tables_; }
  [[nodiscard]] std::span<const Design> designs() const { return learnt_.designs; }
  /// What a base adds to a read's cost, by quality.
  [[nodiscard]] std::span<const int> base_costs() const { return base_costs_; }

  /// log10 of the chance that a sample has one copy of the event.
  [[nodiscard]] double log10_prior(const Event& event, Bases ref) const;

  [[nodiscard]] double snp_heterozygosity() const { return snp_heterozygosity_; }
  /// The sample's own, unless the user has given a heterozygosity.
  [[nodiscard]] Divergence divergence(int sample) const;

  /// The share of reads that gain or lose so many units of a repeat, in the sample's library that slips most.
  [[nodiscard]] double stutter_rate(int sample, Repeat repeat, int gained_units) const;

 private:
  LearntModel learnt_;
  double snp_heterozygosity_;
  double log10_indel_scale_;
  std::vector<GapTables> gap_tables_;
  std::vector<Range> libraries_of_;  ///< by sample
  std::array<int, kMaxBaseQuality + 1> base_costs_{};
};

}  // namespace plait::model
