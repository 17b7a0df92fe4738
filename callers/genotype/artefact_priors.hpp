#pragma once
// The prior of each cause of an artefact, at each fraction of the reads (docs/model.md, "Artefacts").

#include <array>
#include <cmath>

#include "callers/model/sample_rates.hpp"
#include "plait/detail/base/wide.hpp"

namespace plait::genotype {

/// A floor on a copy-number posterior.
inline constexpr double kMinCopyNumberPosterior = 1e-9;

inline constexpr int kFractions = 6;
inline constexpr int kTenthIndex = 1;
inline constexpr int kQuarterIndex = 3;
inline constexpr int kThirdIndex = 4;

/// One of the fractions of a sample's reads that an artefact haplotype may have. They shrink at higher ploidy.
PLAIT_HD inline double artefact_fraction(int index, int ploidy) {
  static constexpr std::array<double, kFractions> kIfDiploid = {0.04, 0.1, 0.17, 0.25, 1.0 / 3, 0.42};
  return kIfDiploid[index] * (2.0 / max_of(2, ploidy));
}

inline constexpr int kErrorFractions = 3;

/// The fractions of one strand's reads, or of the reads that end nearby, that may share a sequencing error.
PLAIT_HD inline const double* error_fractions() {
  static constexpr std::array<double, kErrorFractions> kAll = {0.25, 0.5, 0.8};
  return kAll.data();
}

/// The prior, for each of those fractions, that so many bases with this sum of qualities share an error. Its Phred
/// value is a multiple of their mean quality, with a floor.
PLAIT_HD inline double shared_error_prior(int bases, int qualities) {
  constexpr double kPhredPerQuality = 2.5;
  constexpr double kMinPhred = 25;
  /// From this mean, the allele is never taken for an error, however biased its reads are.
  constexpr int kCleanQuality = 28;
  if (qualities >= kCleanQuality * bases) return 0;
  return probability_of(max_of(kMinPhred, kPhredPerQuality * qualities / bases)) / kErrorFractions;
}

/// The prior that long reads often have a mask of `events` by error at one place, whatever their qualities. Such errors
/// come in short runs, and are of a few bases each. HiFi reads hardly ever have a wrong base.
PLAIT_HD inline Wide long_read_error_prior(Platform platform, std::span<const Event> events, u64 mask) {
  constexpr int kNanopore = 35;
  constexpr int kHifiGap = 50;
  constexpr int kHifiBase = 65;
  constexpr int kRunLength = 8;
  constexpr int kFurtherInRun = 12;
  constexpr int kUsualLength = 3;
  constexpr int kFurtherBase = 4;
  constexpr int kNever = 1000;
  if (platform == Platform::kShort) return {};
  int phred = 0;
  for (int run_end = -1; mask != 0; mask &= mask - 1) {
    const Event& event = events[lowest_bit(mask)];
    const int if_hifi = event.is_snp() ? kHifiBase : kHifiGap;
    if (event.pos > run_end) {
      phred += platform == Platform::kNanopore ? +kNanopore : if_hifi;
      run_end = event.end() + kRunLength;
    } else {
      phred += kFurtherInRun;
    }
    phred += kFurtherBase * max_of(0, event.length() - kUsualLength);
  }
  return phred > kNever ? Wide() : Wide(probability_of(phred) / kErrorFractions);
}

/// What the reads of a haplotype say about the causes without strand or read-position bias.
struct Circumstances {
  int depth = 0;       ///< the fragments over its differences from the genotype
  double mapq = 0;     ///< the mean of those that favour it, on BWA's scale
  double stutter = 0;  ///< the fraction of all reads that stutter would turn into it
  bool only_adds_alleles = false;
  double duplication_posterior = 0;
};

/// The priors of those causes at one fraction. A cause that is ruled out has 0.
struct FractionPriors {
  /// These two are before the prior of the haplotype's alleles.
  double foreign;
  double low_fraction;
  double short_of_reads;  ///< the haplotype is true, but has too few
  Wide more_stutter;      ///< stutter gives the fraction, beyond the reads that the pair-HMM allows for
};

struct UnbiasedPriors {
  std::array<FractionPriors, kFractions> by_fraction;
  double third_chromosome;  ///< the haplotype is one, with the fraction at kThirdIndex
  bool may_stutter;
};

// Low MAPQ on just the ALT reads is no evidence in itself: a true allele that a paralog shares lowers their MAPQ too.
class ArtefactPriors {
 public:
  PLAIT_HD ArtefactPriors(const model::SampleRates& rates, int ploidy, const Circumstances& circumstances)
      : rates_(&rates),
        ploidy_(ploidy),
        circumstances_(circumstances),
        trust_(max_of(0.0, (circumstances.mapq - kDoubtfulMapq) / (kUniqueMappingQuality - kDoubtfulMapq))),
        density_(circumstances.depth == 0 ? 1 : rates.depth.density(circumstances.depth)),
        // A lowered mean MAPQ shows that the genome has a paralog. The aligner may have placed its reads here (gained),
        // or the sample's reads there (lost). Even the best leaves a chance, because the reference lacks some paralogs.
        gained_(odds_between(10, 40) * kPerFraction),
        lost_(odds_between(7, 50) * kPerFraction),
        // A duplication also gives an allele a third of the reads. Doubtful MAPQ makes that up to ten times rarer.
        third_(max_of(rates.third, circumstances.duplication_posterior + kMinCopyNumberPosterior) *
               odds_between(10, 0)) {}

  [[nodiscard]] PLAIT_HD FractionPriors at(int index) const {
    const double fraction = artefact_fraction(index, ploidy_);
    const double rest = circumstances_.depth * (1 - fraction);
    const double tenth = circumstances_.only_adds_alleles ? max_of(rates_->tenth, rates_->chimera) : rates_->tenth;
    // If the reads map well, excess depth in one window counts half, since the depth around it says more.
    const double without = depth_odds(rest);
    FractionPriors priors{
        .foreign =
            gained_ * (trust_ == 1 ? std::sqrt(without) : portable_exp((1 - (trust_ / 2)) * portable_log(without))),
        .low_fraction = index <= kTenthIndex && ploidy_ <= 2 ? tenth * kAboutHalf : 0,
        // If a true haplotype's reads were mapped elsewhere, the rest have the depth of one chromosome, not of two.
        .short_of_reads = ploidy_ == 2 ? lost_ * depth_odds(2 * rest) : 0,
        .more_stutter = circumstances_.stutter > 0 ? of_more_stutter(fraction) : Wide()};
    if (index == kThirdIndex) priors.short_of_reads += third_ * kAboutHalf;
    if (index == kQuarterIndex) priors.short_of_reads += rates_->quarter * kAboutHalf;
    return priors;
  }

  [[nodiscard]] PLAIT_HD double third_chromosome() const {
    /// About a third (10^-0.5) of skewed sites have a third haplotype, or more in a sample where such skew is the rule.
    constexpr double kThirdHaplotype = 0.31622776601683794;
    return third_ * max_of(third_, kThirdHaplotype) * kAboutHalf;
  }

 private:
  /// A cause's prior is divided among the fractions, with about a fifth (10^-0.7) for each.
  static constexpr double kPerFraction = 0.19952623149688797;
  /// Divides a prior between two fractions, or between two alleles of which either may be the minor one (10^-0.3).
  static constexpr double kAboutHalf = 0.5011872336272722;
  static constexpr double kDoubtfulMapq = 40;

  /// From Phred-scaled odds at kDoubtfulMapq and at the best MAPQ.
  [[nodiscard]] PLAIT_HD double odds_between(double if_doubtful, double if_best) const {
    return probability_of(if_doubtful + ((if_best - if_doubtful) * trust_));
  }

  /// How much more typical `depth` is than the depth that is seen.
  [[nodiscard]] PLAIT_HD double depth_odds(double depth) const {
    return depth <= 0 ? 1 : rates_->depth.density(depth) / density_;
  }

  [[nodiscard]] PLAIT_HD Wide of_more_stutter(double fraction) const {
    /// The standard deviation of a locus's log stutter rate around the fitted rate of its class.
    constexpr double kSpread = 0.4;
    const double deviations = portable_log(1 + (fraction / circumstances_.stutter)) / kSpread;
    return Wide::exp(-deviations * deviations / 2) * Wide(kPerFraction);
  }

  const model::SampleRates* rates_;
  int ploidy_;
  Circumstances circumstances_;
  double trust_;  ///< from 0 at kDoubtfulMapq to 1 at the best MAPQ
  double density_;
  double gained_;
  double lost_;
  double third_;
};

}  // namespace plait::genotype
