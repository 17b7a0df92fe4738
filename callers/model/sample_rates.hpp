#pragma once
// What genotyping needs of the model, as plain values that a GPU can hold.

#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::model {

/// The priors that a human sample is heterozygous for an event.
struct VariantRates {
  double snp_heterozygosity = 0;
  double log10_indel_scale = 0;
  ByRepeat<u8> indel_priors;

  [[nodiscard]] PLAIT_HD double snp_prior(const Event& snp, Bases ref) const {
    // Two thirds of SNPs are transitions, and the codes of A and G, and of C and T, differ by 2.
    const bool transition = (snp.alt_base(0) ^ ref[snp.pos]) == 2;
    return snp_heterozygosity * (transition ? 2.0 / 3 : 1.0 / 6);
  }

  [[nodiscard]] PLAIT_HD double log10_prior(const Event& event, Bases ref) const {
    if (event.is_snp()) return portable_log10(snp_prior(event, ref));
    const Repeat repeat = repeat_of(event, ref);
    const double phred = repeat.period > kMaxRepeatPeriod ? +kDefaultIndelPrior : +indel_priors[repeat];
    const int units = event.length() / repeat.period;
    return min_of(-kLowestIndelPrior / 10.0, (-phred / 10) + log10_indel_scale) - portable_log10(units);
  }
};

/// The fraction of reads that gain so many units (or lose, if negative), in the library that stutters most.
PLAIT_HD inline double highest_stutter(std::span<const GapTables> libraries, Repeat repeat, int gained_units) {
  const int copies = min_of(kMaxRepeatUnits, repeat.length / repeat.period);
  const int further_units = max_of(gained_units, -gained_units) - 1;
  double highest = 0;
  for (const GapTables& gaps : libraries) {
    const u8 extension = gaps.extension[repeat.period - 1];
    const double rate =
        stutter_rate(repeat.period, copies, (gained_units > 0 ? gaps.insertion : gaps.deletion)[repeat], extension);
    const int another_unit = extension * repeat.period;
    highest = max_of(highest, rate * (1 - probability_of(another_unit)) * probability_of(another_unit * further_units));
  }
  return highest;
}

struct SampleRates {
  VariantRates variants;
  Divergence divergence;
  std::span<const GapTables> gaps;  ///< by library
  TypicalDepth depth;
  int best_mapq = kUniqueMappingQuality;
  double contamination = 0;
  /// The odds that a site's minor allele has this fraction of the reads.
  double third = 0;
  double quarter = 0;
  double tenth = 0;
  double chimera = 0;  ///< the odds of false alleles in a tenth of the reads
  /// That of its libraries whose errors recur most at one place: Nanopore, then HiFi.
  Platform platform = Platform::kShort;
};

}  // namespace plait::model
