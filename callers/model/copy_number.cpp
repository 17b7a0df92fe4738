#include "callers/model/copy_number.hpp"

#include <algorithm>
#include <cmath>

namespace plait::model {
namespace {

/// The share of a genome that has some depth, with the sample's usual hets and with many.
struct Level {
  double quiet;
  double dense;
};

/// The expected depth; a wave, two spreads above it; and the collapsed depths.
constexpr std::array<Level, 7> kLevels = {
    {{0.92, 0.01}, {0.06, 3e-4}, {1e-3, 1e-3}, {1e-3, 1e-3}, {3e-4, 3e-4}, {2e-4, 2e-4}, {5e-4, 5e-4}}};
constexpr std::size_t kFirstCollapsed = 2;
static_assert(kLevels.size() == kFirstCollapsed + kCollapsedDepths.size());
/// On a chromosome, the greatest depth with many hets is a collapsed repeat. A shorter contig may be an organelle or a
/// plasmid that is deep as a whole, and that learning did not come across.
constexpr int kShortestChromosome = 1'000'000;
/// The chance that a bin draws its state anew, which makes a stretch 3 kb long on average.
constexpr double kChangeOfState = 1.0 / 30;
/// The share of a dense stretch's bins that have a het.
constexpr double kDenseBins = 0.7;
/// No one bin speaks against a depth more strongly than this.
constexpr double kOutlier = 3e-3;
/// The model runs only if this many bins on one side of the window are this much deeper than expected.
constexpr int kPrecheckBins = 6;
constexpr double kPrecheckDepth = 1.15;

using ByState = std::array<double, 2 * kLevels.size()>;

constexpr ByState kStateShares = [] {
  ByState shares{};
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    shares[2 * level] = kLevels[level].quiet;
    shares[(2 * level) + 1] = kLevels[level].dense;
  }
  return shares;
}();

void normalise(ByState& chances) {
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= total;
}

/// From the chances before a bin to those before its neighbour. The chain is the same in both directions.
ByState step(ByState chances, const ByState& emissions) {
  std::ranges::transform(chances, emissions, chances.begin(), std::multiplies());
  normalise(chances);
  std::ranges::transform(chances, kStateShares, chances.begin(),
                         [](double chance, double share) { return std::lerp(chance, share, kChangeOfState); });
  return chances;
}

class BinModel {
 public:
  BinModel(const EvenCoverage& coverage, double heterozygosity)
      : quiet_bins_(std::min(0.99, 1 - std::exp(-heterozygosity * kBinLength))),
        dense_bins_(std::max(kDenseBins, quiet_bins_)) {
    const double spread = coverage.spread / 100.0;
    variance_ = spread * spread * 1000 / kBinLength;
    depths_ = {1, std::exp(2 * spread)};
    std::ranges::copy(kCollapsedDepths, depths_.begin() + kFirstCollapsed);
    std::ranges::transform(depths_, log_depths_.begin(), [](double depth) { return std::log(depth); });
  }

  /// Depth is quasi-Poisson, with the variance that gives a kilobase the learnt spread.
  [[nodiscard]] ByState emissions(double depth, bool has_het) const {
    std::array<double, kLevels.size()> logs{};
    for (std::size_t level = 0; level < logs.size(); ++level)
      logs[level] = ((depth * log_depths_[level]) - depths_[level]) / variance_;
    const double best = std::ranges::max(logs);
    ByState chances{};
    for (std::size_t level = 0; level < logs.size(); ++level) {
      const double of_depth = kOutlier + std::exp(logs[level] - best);
      chances[2 * level] = of_depth * (has_het ? quiet_bins_ : 1 - quiet_bins_);
      chances[(2 * level) + 1] = of_depth * (has_het ? dense_bins_ : 1 - dense_bins_);
    }
    return chances;
  }

 private:
  double quiet_bins_;
  double dense_bins_;
  double variance_;
  std::array<double, kLevels.size()> depths_{};
  std::array<double, kLevels.size()> log_depths_{};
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
  const double usual = coverage.bases_on(track.contig);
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
  std::array<ByState, (2 * kContextBins) + 1> emissions;
  std::array<ByState, (2 * kContextBins) + 1> from_left;
  for (int index = 0; index < bins.length(); ++index) {
    const CoverageBin bin = bin_at(bins.begin + index);
    emissions[index] = model.emissions(bin.bases / expected(bins.begin + index), bin.hets > 0);
    from_left[index] = index == 0 ? kStateShares : step(from_left[index - 1], emissions[index - 1]);
  }
  const Range own = Range{range.begin / kBinLength, ((range.end - 1) / kBinLength) + 1}.shifted(-bins.begin);
  CopyNumberEvidence best;
  ByState from_right = kStateShares;
  for (int index = bins.length() - 1; index >= std::max(0, own.begin); --index) {
    if (own.contains(index)) {
      ByState posteriors{};
      for (std::size_t state = 0; state < posteriors.size(); ++state)
        posteriors[state] = from_left[index][state] * emissions[index][state] * from_right[state] / kStateShares[state];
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
