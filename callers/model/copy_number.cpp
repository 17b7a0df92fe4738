#include "callers/model/copy_number.hpp"

#include <algorithm>
#include <cmath>

namespace plait::model {
namespace {

/// The depth levels are the expected depth, a coverage wave two standard deviations above it, and kCollapsedDepths.
constexpr std::size_t kFirstCollapsed = 2;
constexpr std::size_t kLevels = kFirstCollapsed + kCollapsedDepths.size();
/// Each level has two states: the sample's usual density of heterozygous SNPs, then a high density.
using ByState = std::array<double, 2 * kLevels>;
/// The fraction of a genome in each state.
constexpr ByState kStatePriors = {0.92, 0.01, 0.06, 3e-4, 1e-3, 1e-3, 1e-3, 1e-3, 3e-4, 3e-4, 2e-4, 2e-4, 5e-4, 5e-4};
/// The deepest level counts as collapsed only on contigs of this many bases. A shorter contig may be an organelle or a
/// plasmid that is deep as a whole, and that learning did not sample.
constexpr int kShortestChromosome = 1'000'000;
/// The probability that a bin draws its state anew, which makes a state last 3 kb on average.
constexpr double kSwitchProbability = 1.0 / 30;
/// The fraction of bins that have a heterozygous SNP in a dense state.
constexpr double kDenseHetBins = 0.7;
constexpr double kMaxHetBins = 0.99;
/// The floor on a depth's relative likelihood, which limits the evidence from any one bin.
constexpr double kOutlierLikelihood = 3e-3;
/// A likelihood below this natural logarithm does not change a bit of its sum with that floor.
constexpr double kLogNothing = -45;
/// The HMM runs only if this many bins on one side of the window are this much deeper than expected.
constexpr int kPrecheckBins = 6;
constexpr double kPrecheckDepth = 1.15;

void normalise(ByState& probabilities) {
  const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
  for (double& probability : probabilities) probability /= total;
}

/// Advances the state probabilities by one bin. The chain is reversible, so this serves both directions.
ByState step(ByState probabilities, const ByState& emissions) {
  std::ranges::transform(probabilities, emissions, probabilities.begin(), std::multiplies());
  normalise(probabilities);
  std::ranges::transform(probabilities, kStatePriors, probabilities.begin(), [](double probability, double prior) {
    return probability + (kSwitchProbability * (prior - probability));
  });
  return probabilities;
}

class BinModel {
 public:
  BinModel(const EvenCoverage& coverage, double heterozygosity)
      : usual_het_bins_(std::min(kMaxHetBins, 1 - std::exp(-heterozygosity * kBinLength))),
        dense_het_bins_(std::max(kDenseHetBins, usual_het_bins_)) {
    const double spread = coverage.spread / 100.0;
    variance_ = spread * spread * 1000 / kBinLength;
    depths_ = {1, std::exp(2 * spread)};
    std::ranges::copy(kCollapsedDepths, depths_.begin() + kFirstCollapsed);
    std::ranges::transform(depths_, log_depths_.begin(), [](double depth) { return std::log(depth); });
  }

  /// Depth is quasi-Poisson, with the variance that gives a kilobase the learnt spread. `depth` is observed / expected.
  [[nodiscard]] ByState emissions(double depth, bool has_het) const {
    std::array<double, kLevels> logs{};
    for (std::size_t level = 0; level < logs.size(); ++level)
      logs[level] = ((depth * log_depths_[level]) - depths_[level]) / variance_;
    const double best = std::ranges::max(logs);
    ByState probabilities{};
    for (std::size_t level = 0; level < logs.size(); ++level) {
      const double of_depth =
          kOutlierLikelihood + (logs[level] - best < kLogNothing ? 0 : std::exp(logs[level] - best));
      probabilities[2 * level] = of_depth * (has_het ? usual_het_bins_ : 1 - usual_het_bins_);
      probabilities[(2 * level) + 1] = of_depth * (has_het ? dense_het_bins_ : 1 - dense_het_bins_);
    }
    return probabilities;
  }

 private:
  double usual_het_bins_;
  double dense_het_bins_;
  double variance_;
  std::array<double, kLevels> depths_{};
  std::array<double, kLevels> log_depths_{};
};

CopyNumberEvidence evidence_of(const ByState& posteriors, int contig_length) {
  CopyNumberEvidence evidence;
  const std::size_t depths = kCollapsedDepths.size() - (contig_length < kShortestChromosome ? 1 : 0);
  for (std::size_t index = 0; index < depths; ++index) {
    evidence.duplicated += posteriors[2 * (kFirstCollapsed + index)];
    evidence.collapsed[index] = posteriors[(2 * (kFirstCollapsed + index)) + 1];
  }
  return evidence;
}

}  // namespace

CopyNumberEvidence infer_copy_number(const CoverageTrack& track, Range range, const EvenCoverage& coverage,
                                     double heterozygosity) {
  if (coverage.median == 0) return {};
  const int middle = (range.begin + (range.length() / 2)) / kBinLength;
  const Range bins =
      Range{middle, middle + 1}.padded(kContextBins).within({track.first_bin, track.first_bin + size_of(track.bins)});
  const auto bin_at = [&](int bin) { return track.bins[bin - track.first_bin]; };
  const double usual = coverage.expected_bases(track.contig);
  const auto expected = [&](int bin) {
    return usual * coverage.gc_percents[gc_class(track.ref, track.origin, bin)] / 100;
  };
  const auto bases_in = [&](Range part) {
    double sum = 0;
    for (int bin = std::max(part.begin, bins.begin); bin < std::min(part.end, bins.end); ++bin)
      sum += bin_at(bin).bases;
    return sum;
  };
  if (std::max(bases_in({middle + 1 - kPrecheckBins, middle + 1}), bases_in({middle, middle + kPrecheckBins})) <
      kPrecheckDepth * kPrecheckBins * expected(middle))
    return {};

  const BinModel model(coverage, heterozygosity);
  const Range window_bins = Range{range.begin / kBinLength, ((range.end - 1) / kBinLength) + 1}.shifted(-bins.begin);
  std::array<ByState, (2 * kContextBins) + 1> emissions;
  std::array<ByState, (2 * kContextBins) + 1> from_left;
  for (int index = 0; index < bins.length(); ++index) {
    const CoverageBin bin = bin_at(bins.begin + index);
    emissions[index] = model.emissions(bin.bases / expected(bins.begin + index), bin.hets > 0);
    if (index < window_bins.end)
      from_left[index] = index == 0 ? kStatePriors : step(from_left[index - 1], emissions[index - 1]);
  }
  CopyNumberEvidence best;
  ByState from_right = kStatePriors;
  for (int index = bins.length() - 1; index >= std::max(0, window_bins.begin); --index) {
    if (window_bins.contains(index)) {
      ByState posteriors{};
      for (std::size_t state = 0; state < posteriors.size(); ++state)
        posteriors[state] = from_left[index][state] * emissions[index][state] * from_right[state] / kStatePriors[state];
      normalise(posteriors);
      if (const CopyNumberEvidence here = evidence_of(posteriors, track.contig_length);
          here.any_collapsed() > best.any_collapsed())
        best = here;
    }
    from_right = step(from_right, emissions[index]);
  }
  return best;
}

}  // namespace plait::model
