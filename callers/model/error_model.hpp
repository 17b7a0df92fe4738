#pragma once
// Sequencing error rates and variant priors, by sequence context. docs/model.md gives the values.

#include <span>

#include "callers/model/sample_rates.hpp"

namespace plait::model {

/// Three arrays of Phred values, by base: insertion opening, deletion opening and gap extension.
using GapColumns = std::array<u8*, 3>;

/// Gives each base in `part` of `ref` the library's gap penalties for the repeat over it that stutters most.
PLAIT_HD inline void gap_profile(const GapTables& gaps, Bases ref, Range part, GapColumns profile) {
  for (int pos = part.begin; pos < part.end; ++pos) profile[0][pos] = profile[1][pos] = kDefaultGapOpen;
  for (int pos = part.begin; pos < part.end; ++pos) profile[2][pos] = kDefaultGapExtension;
  each_repeat_over(ref, part, [&](Range range, int period) {
    const u8 insertion = gaps.insertion[{period, range.length()}];
    const u8 deletion = gaps.deletion[{period, range.length()}];
    for (int pos = max_of(range.begin, part.begin); pos < min_of(range.end, part.end); ++pos) {
      if (insertion + deletion >= profile[0][pos] + profile[1][pos]) continue;
      profile[0][pos] = insertion;
      profile[1][pos] = deletion;
      profile[2][pos] = gaps.extension[period - 1];
    }
  });
}

/// Base qualities are clamped to this range. The maximum allows for errors made before sequencing.
inline constexpr u8 kMinBaseQuality = 2;
inline constexpr u8 kMaxBaseQuality = 40;

/// A read's cost is -log10 of the likelihood that its base qualities predict, times this scale. Costs are integers so
/// that their sum does not depend on the order of addition.
inline constexpr int kCostScale = 1 << 20;
/// The likelihood that a read comes from none of the haplotypes is this many powers of ten below that prediction.
inline constexpr int kUnexplained = 15;

PLAIT_HD inline double unexplained_likelihood(int cost) {
  constexpr double kMaxPowersOfTen = 100;
  return power_of_ten(-min_of(kMaxPowersOfTen, kUnexplained + (cost * (1.0 / kCostScale))));
}

/// A library of long reads as the stages need it: Phred values by a base's quality and its class of repeat.
struct LongReadPenalties {
  static constexpr int kQualities = 64;
  static constexpr int kRepeatClasses = kMaxRepeatPeriod * (kMaxRepeatUnits + 1);
  using ByBaseQuality = std::array<u8, kQualities>;

  bool are_long = false;  ///< the rest is unused for short reads
  u8 mean_insertion = 0;  ///< these two are the gap openings outside repeats, over all qualities
  u8 mean_deletion = 0;
  ByBaseQuality substitution{};
  std::array<u8, kRepeatClasses> extension{};
  std::array<ByBaseQuality, kRepeatClasses> insertion{};
  std::array<ByBaseQuality, kRepeatClasses>
      deletion{};  ///< after a base, by the lower of its and the next one's quality

  /// Class 0 is outside repeats.
  PLAIT_HD static int class_of(Repeat repeat) {
    return ((repeat.period - 1) * (kMaxRepeatUnits + 1)) + min_of(repeat.length / repeat.period, kMaxRepeatUnits);
  }
  PLAIT_HD static int capped(int quality) { return min_of(quality, kQualities - 1); }
};

/// Per-base heterozygosity. The learnt indel priors are scaled by `indel` over its default.
struct Heterozygosity {
  double snp = 1e-3;
  double indel = 1.25e-4;
};

class ErrorModel {
 public:
  /// A `contamination` that is given holds for all samples, in place of their estimates.
  explicit ErrorModel(LearntModel learnt, Heterozygosity heterozygosity = {}, std::optional<double> contamination = {});

  [[nodiscard]] const LearntModel& learnt() const { return learnt_; }

  [[nodiscard]] Range libraries_of(int sample) const { return libraries_of_[sample]; }
  /// By library.
  [[nodiscard]] std::span<const GapTables> gap_tables() const { return gap_tables_; }
  [[nodiscard]] std::span<const Design> designs() const { return learnt_.designs; }
  /// A base's contribution to its read's cost, by base quality.
  [[nodiscard]] std::span<const int> base_costs() const { return base_costs_; }

  [[nodiscard]] const VariantRates& variant_rates() const { return variant_rates_; }
  [[nodiscard]] SampleRates rates_of(int sample) const;

  [[nodiscard]] double snp_heterozygosity() const { return variant_rates_.snp_heterozygosity; }
  /// The sample's learnt divergence, or none if the user has set the SNP heterozygosity.
  [[nodiscard]] Divergence divergence(int sample) const;

  /// The fraction of the sample's fragments that genotyping takes for another individual's.
  [[nodiscard]] double contamination(int sample) const;
  /// By the sample's library.
  [[nodiscard]] std::span<const GapTables> gaps_of(int sample) const {
    return gap_tables().subspan(libraries_of_[sample].begin, libraries_of_[sample].length());
  }
  /// The same, but empty if the sample has only short reads.
  [[nodiscard]] std::span<const LongReadPenalties> long_reads_of(int sample) const;

 private:
  LearntModel learnt_;
  VariantRates variant_rates_;
  std::optional<double> contamination_;
  std::vector<GapTables> gap_tables_;
  std::vector<LongReadPenalties> long_reads_;  ///< by library; empty if all reads are short
  std::vector<Range> libraries_of_;            ///< by sample
  std::array<int, kMaxBaseQuality + 1> base_costs_{};
};

}  // namespace plait::model
