#include "callers/model/copy_number.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace plait::model {
namespace {

constexpr std::size_t kFirstCollapsed = CopyNumberModel::kLevels - kCollapsedLevels;
using ByState = CopyNumberModel::ByState;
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

/// The two states of a level are summed apart, which halves the wait for the additions.
double total_of(const ByState& weights) {
  std::array<double, 2> sums{};
  for (std::size_t state = 0; state < weights.size(); state += 2)
    sums = {sums[0] + weights[state], sums[1] + weights[state + 1]};
  return sums[0] + sums[1];
}

/// Advances the states' weights by one bin. The chain is reversible, so this serves both directions. The weights need
/// no normalising: their sum shrinks by at most 10^8 in a bin, and a pass over all bins stays within a double's range.
ByState step(ByState weights, const ByState& emissions) {
  static_assert(8 * ((2 * kContextBins) + 1) < 300);
  std::ranges::transform(weights, emissions, weights.begin(), std::multiplies());
  const double switching = kSwitchProbability * total_of(weights);
  std::ranges::transform(weights, kStatePriors, weights.begin(), [&](double weight, double prior) {
    return ((1 - kSwitchProbability) * weight) + (switching * prior);
  });
  return weights;
}

CopyNumberEvidence evidence_of(const ByState& posteriors, int contig_length) {
  CopyNumberEvidence evidence;
  const std::size_t depths = kCollapsedLevels - (contig_length < kShortestChromosome ? 1 : 0);
  for (std::size_t index = 0; index < depths; ++index) {
    evidence.duplicated += posteriors[2 * (kFirstCollapsed + index)];
    evidence.collapsed[index] = posteriors[(2 * (kFirstCollapsed + index)) + 1];
  }
  return evidence;
}

}  // namespace

CopyNumberModel::CopyNumberModel(const CoverageTrack& track, const EvenCoverage& coverage, double heterozygosity)
    : track_(track),
      coverage_(&coverage),
      usual_bases_(coverage.expected_bases(track.contig)),
      least_bases_(usual_bases_ * std::ranges::min(coverage.gc_percents) / 100),
      usual_het_bins_(std::min(kMaxHetBins, 1 - std::exp(-heterozygosity * kBinLength))),
      dense_het_bins_(std::max(kDenseHetBins, usual_het_bins_)) {
  const double spread = coverage.spread / 100.0;
  variance_ = spread * spread * 1000 / kBinLength;
  depths_ = {1, std::exp(2 * spread)};
  for (int level = 0; level < kCollapsedLevels; ++level) depths_[kFirstCollapsed + level] = collapsed_depth(level);
  std::ranges::transform(depths_, log_depths_.begin(), [](double depth) { return std::log(depth); });
}

double CopyNumberModel::expected_bases(int bin) const {
  return usual_bases_ * coverage_->gc_percents[gc_class(track_.ref, track_.origin, bin)] / 100;
}

// Depth is quasi-Poisson, with the variance that gives a kilobase the learnt spread.
const ByState& CopyNumberModel::emissions(int bin) {
  KnownBin& known = known_[bin % known_.size()];
  if (std::exchange(known.bin, bin) == bin) return known.emissions;
  const double depth = bin_at(bin).bases / expected_bases(bin);
  const bool has_het = bin_at(bin).hets > 0;
  std::array<double, kLevels> logs{};
  for (std::size_t level = 0; level < logs.size(); ++level)
    logs[level] = ((depth * log_depths_[level]) - depths_[level]) / variance_;
  const double best = std::ranges::max(logs);
  for (std::size_t level = 0; level < logs.size(); ++level) {
    const double of_depth = kOutlierLikelihood + (logs[level] - best < kLogNothing ? 0 : std::exp(logs[level] - best));
    known.emissions[2 * level] = of_depth * (has_het ? usual_het_bins_ : 1 - usual_het_bins_);
    known.emissions[(2 * level) + 1] = of_depth * (has_het ? dense_het_bins_ : 1 - dense_het_bins_);
  }
  return known.emissions;
}

bool CopyNumberModel::is_deep(int middle, Range bins) const {
  const auto bases_in = [&](Range part) {
    u64 sum = 0;
    for (int bin = std::max(part.begin, bins.begin); bin < std::min(part.end, bins.end); ++bin)
      sum += bin_at(bin).bases;
    return static_cast<double>(sum);
  };
  const double bases =
      std::max(bases_in({middle + 1 - kPrecheckBins, middle + 1}), bases_in({middle, middle + kPrecheckBins}));
  // The first test spares most windows the counting of GC.
  return bases >= kPrecheckDepth * kPrecheckBins * least_bases_ &&
         bases >= kPrecheckDepth * kPrecheckBins * expected_bases(middle);
}

CopyNumberEvidence CopyNumberModel::infer(Range range) {
  if (coverage_->median == 0) return {};
  const int middle = (range.begin + (range.length() / 2)) / kBinLength;
  const Range bins = Range{middle, middle + 1}
                         .padded(kContextBins)
                         .within({track_.first_bin, track_.first_bin + size_of(track_.bins)});
  if (!is_deep(middle, bins)) return {};

  const Range window_bins = Range{range.begin / kBinLength, ((range.end - 1) / kBinLength) + 1}.within(bins);
  std::array<ByState, (2 * kContextBins) + 1> from_left;
  from_left[0] = kStatePriors;
  for (int bin = bins.begin; bin + 1 < window_bins.end; ++bin)
    from_left[bin + 1 - bins.begin] = step(from_left[bin - bins.begin], emissions(bin));
  CopyNumberEvidence best;
  ByState from_right = kStatePriors;
  for (int bin = bins.end - 1; bin >= window_bins.begin; --bin) {
    const ByState& emitted = emissions(bin);
    if (window_bins.contains(bin)) {
      ByState posteriors{};
      for (std::size_t state = 0; state < posteriors.size(); ++state)
        posteriors[state] =
            from_left[bin - bins.begin][state] * emitted[state] * from_right[state] / kStatePriors[state];
      const double total = total_of(posteriors);
      for (double& posterior : posteriors) posterior /= total;
      if (const CopyNumberEvidence here = evidence_of(posteriors, track_.contig_length);
          here.any_collapsed() > best.any_collapsed())
        best = here;
    }
    from_right = step(from_right, emitted);
  }
  return best;
}

}  // namespace plait::model
