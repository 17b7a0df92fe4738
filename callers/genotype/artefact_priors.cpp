#include "callers/genotype/artefact_priors.hpp"

#include <algorithm>
#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::genotype {
namespace {

constexpr int kTenthIndex = 1;
constexpr int kQuarterIndex = 3;
/// A cause's prior is divided among kFractions, with about a fifth (10^-0.7) for each.
constexpr double kPerFraction = 0.19952623149688797;
/// Divides a prior between two fractions, or between two alleles of which either may be the minor one (10^-0.3).
constexpr double kAboutHalf = 0.5011872336272722;
/// About a third (10^-0.5) of skewed sites have a third haplotype, or more in a sample where such skew is the rule.
constexpr double kThirdHaplotype = 0.31622776601683794;

/// A shared error's Phred-scaled prior is a multiple of its bases' mean quality, with a floor. From a mean of
/// kCleanQuality, the allele is never taken for an error, however biased its reads are.
constexpr double kErrorPhredPerQuality = 2.5;
constexpr double kMinErrorPhred = 25;
constexpr int kCleanQuality = 28;

/// A lowered mean MAPQ shows that the genome has a paralog. The aligner may have placed its reads here (gained), or the
/// sample's reads there (lost). Each pair is the Phred-scaled odds at kDoubtfulMapq and at the best MAPQ. Even the best
/// leaves a chance, because the reference lacks some paralogs.
constexpr double kDoubtfulMapq = 40;
constexpr std::array<double, 2> kGainedPhreds = {10, 40};
constexpr std::array<double, 2> kLostPhreds = {7, 50};
/// Doubtful MAPQ makes a true third of the reads up to ten times rarer.
constexpr std::array<double, 2> kThirdPhreds = {10, 0};

/// The standard deviation of a locus's log stutter rate around the fitted rate of its class.
constexpr double kStutterSpread = 0.4;

struct MappingOdds {
  double gained;
  double lost;
  double third;
};

/// `trust` runs from 0 at kDoubtfulMapq to 1 at the best MAPQ.
MappingOdds mapping_odds(double trust) {
  const auto odds = [&](std::array<double, 2> phreds) {
    return power_of_ten(-(phreds[0] + ((phreds[1] - phreds[0]) * trust)) / 10);
  };
  return {odds(kGainedPhreds) * kPerFraction, odds(kLostPhreds) * kPerFraction, odds(kThirdPhreds)};
}

}  // namespace

double shared_error_prior(int bases, int qualities) {
  if (qualities >= kCleanQuality * bases) return 0;
  const double phred = std::max(kMinErrorPhred, kErrorPhredPerQuality * qualities / bases);
  return power_of_ten(-phred / 10) / kErrorFractions.size();
}

Wide UnbiasedPriors::of_more_stutter(double fraction) const {
  const double deviations = std::log(1 + (fraction / stutter)) / kStutterSpread;
  return Wide::exp(-deviations * deviations / 2) * Wide(kPerFraction);
}

void ArtefactPriors::choose(int sample, int ploidy) {
  if (sample == sample_ && ploidy == ploidy_) return;
  sample_ = sample;
  ploidy_ = ploidy;
  fractions_ = kFractions;
  for (double& fraction : fractions_) fraction *= 2.0 / std::max(2, ploidy);
  const model::AlleleBalance balance = model_->balance(sample);
  third_ = probability_of(balance.third);
  quarter_ = probability_of(balance.quarter);
  tenth_ = probability_of(balance.tenth);
  // A chimera only adds false alleles to a true haplotype, and is no more common in a diverged sample.
  chimera_ =
      probability_of(model_->learnt().samples[sample].profile.chimeras) / model_->divergence(sample).heterozygous;
  by_depth_.clear();
}

const ArtefactPriors::DepthOdds& ArtefactPriors::depth_odds(int depth) {
  if (depth >= size_of(by_depth_)) by_depth_.resize(depth + 1);
  std::optional<DepthOdds>& known = by_depth_[depth];
  if (known) return *known;
  DepthOdds& odds = known.emplace();
  const double covering = depth;
  const model::TypicalDepth typical = model_->learnt().samples[sample_].depth;
  for (std::size_t index = 0; index < fractions_.size(); ++index) {
    const double rest = covering * (1 - fractions_[index]);
    odds.log10_gained[index] = typical.log10_density_ratio(rest, covering);
    odds.root_gained[index] = power_of_ten(odds.log10_gained[index] / 2);
    odds.lost[index] = power_of_ten(typical.log10_density_ratio(2 * rest, covering));
  }
  return odds;
}

// Low MAPQ on just the ALT reads is no evidence in itself: a true allele that a paralog shares lowers their MAPQ too.
UnbiasedPriors ArtefactPriors::unbiased(const Circumstances& circumstances) {
  static const MappingOdds if_unique = mapping_odds(1);
  const double trust = std::max(0.0, (circumstances.mapq - kDoubtfulMapq) / (kUniqueMappingQuality - kDoubtfulMapq));
  const MappingOdds mapping = trust == 1 ? if_unique : mapping_odds(trust);
  const DepthOdds& depth = depth_odds(circumstances.depth);
  const double tenth = circumstances.only_adds_alleles ? std::max(tenth_, chimera_) : tenth_;
  // A duplication also gives an allele a third of the reads.
  const double third = std::max(third_, circumstances.duplication_posterior + kMinCopyNumberPosterior) * mapping.third;

  UnbiasedPriors priors{};
  for (int index = 0; index < size_of(fractions_); ++index) {
    // If the reads map well, excess depth in one window counts half, since the depth around it says more.
    const bool is_root = trust == 1 || depth.log10_gained[index] == 0;
    priors.foreign[index] = mapping.gained * (is_root ? depth.root_gained[index]
                                                      : power_of_ten((1 - (trust / 2)) * depth.log10_gained[index]));
    priors.low_fraction[index] = index <= kTenthIndex && ploidy_ <= 2 ? tenth * kAboutHalf : 0;
    // If a true haplotype's reads were mapped elsewhere, the rest have the depth of one chromosome, not of two.
    priors.short_of_reads[index] = ploidy_ == 2 ? mapping.lost * depth.lost[index] : 0;
  }
  priors.short_of_reads[kThirdIndex] += third * kAboutHalf;
  priors.short_of_reads[kQuarterIndex] += quarter_ * kAboutHalf;
  priors.third_chromosome = third * std::max(third, kThirdHaplotype) * kAboutHalf;
  priors.stutter = circumstances.stutter;
  return priors;
}

}  // namespace plait::genotype
