#pragma once
// The prior of each cause of an artefact, at each fraction of the reads (docs/model.md, "Artefacts").

#include <array>
#include <optional>
#include <vector>

#include "callers/model/error_model.hpp"
#include "plait/detail/base/wide.hpp"

namespace plait::genotype {

/// A floor on a copy-number posterior.
inline constexpr double kMinCopyNumberPosterior = 1e-9;

/// The fractions of a diploid sample's reads that an artefact haplotype may have. They shrink at higher ploidy.
inline constexpr std::array kFractions = {0.04, 0.1, 0.17, 0.25, 1.0 / 3, 0.42};
inline constexpr int kThirdIndex = 4;
using ByFraction = std::array<double, kFractions.size()>;

/// The fractions of one strand's reads, or of the reads that end nearby, that may share a sequencing error.
inline constexpr std::array kErrorFractions = {0.25, 0.5, 0.8};

/// The prior, for each of kErrorFractions, that so many bases with this sum of qualities share an error. It is 0 if the
/// bases are clean.
double shared_error_prior(int bases, int qualities);

/// What the reads of a haplotype say about the causes without strand or read-position bias.
struct Circumstances {
  int depth = 0;       ///< the fragments over its differences from the genotype
  double mapq = 0;     ///< the mean of those that favour it, on BWA's scale
  double stutter = 0;  ///< the fraction of all reads that stutter would turn into it
  bool only_adds_alleles = false;
  double duplication_posterior = 0;
};

/// The priors of those causes. A cause that is ruled out has 0.
struct UnbiasedPriors {
  /// These two are before the prior of the haplotype's alleles.
  ByFraction foreign;
  ByFraction low_fraction;
  /// The haplotype is true, but short of reads.
  ByFraction short_of_reads;
  /// It is a third chromosome, with the fraction at kThirdIndex.
  double third_chromosome;
  double stutter;  ///< as in Circumstances

  /// The prior that stutter gives `fraction` of the reads beyond those that the pair-HMM allows for.
  [[nodiscard]] Wide of_more_stutter(double fraction) const;
};

class ArtefactPriors {
 public:
  explicit ArtefactPriors(const model::ErrorModel& model) : model_(&model) {}

  /// Sets the sample for the calls below.
  void choose(int sample, int ploidy);

  /// kFractions at the sample's ploidy.
  [[nodiscard]] const ByFraction& fractions() const { return fractions_; }
  UnbiasedPriors unbiased(const Circumstances& circumstances);

 private:
  /// By fraction: how much more typical the depth is without the artefact's reads, than it is as seen.
  struct DepthOdds {
    ByFraction log10_gained;  ///< if the other reads are of all chromosomes
    ByFraction root_gained;   ///< the square root of those odds
    ByFraction lost;          ///< if they are of one chromosome in two
  };

  const DepthOdds& depth_odds(int depth);

  const model::ErrorModel* model_;
  int sample_ = -1;
  int ploidy_ = 0;
  ByFraction fractions_{};
  /// The sample's odds of an allele at each of these fractions.
  double third_ = 0;
  double quarter_ = 0;
  double tenth_ = 0;
  double chimera_ = 0;
  std::vector<std::optional<DepthOdds>> by_depth_;
};

}  // namespace plait::genotype
