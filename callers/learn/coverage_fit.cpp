#include "callers/learn/coverage_fit.hpp"

#include <algorithm>
#include <cmath>

namespace plait::learn {
namespace {

constexpr int kBinsPerKilobase = 1000 / model::kBinLength;
constexpr int kMinKilobases = 15;
constexpr int kMinMedianBases = 8 * model::kBinLength;
constexpr double kMaxKilobaseSpread = 0.25;
/// A contig needs this many bins to get its own depth. A GC class with too few is pooled with its neighbours.
constexpr int kMinContigBins = 40;
constexpr int kMinClassBins = 30;
constexpr double kDeepContigRatio = 1.2;

/// Reorders the values.
double quantile(std::vector<double>& values, double fraction) {
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

/// Calls `visit(run, bin)` for the bins that have reads.
template <class Visit>
void each_covered_bin(std::span<const BinRun> runs, Visit visit) {
  for (const BinRun& run : runs) {
    for (int bin = 0; bin < size_of(run.bases); ++bin) {
      if (run.bases[bin] > 0) visit(run, bin);
    }
  }
}

int percent_of(double ratio) { return std::max(1, static_cast<int>(std::lround(100 * ratio))); }

using ContigDepths = std::map<std::string_view, double>;

std::array<int, model::kGcClasses> fit_gc(std::span<const BinRun> runs, const ContigDepths& contigs) {
  std::array<std::vector<double>, model::kGcClasses> ratios;
  each_covered_bin(runs, [&](const BinRun& run, int bin) {
    ratios[run.gc_classes[bin]].push_back(run.bases[bin] / contigs.at(run.contig));
  });
  std::array<int, model::kGcClasses> percents{};
  for (int gc = 0; gc < model::kGcClasses; ++gc) {
    std::vector<double> pool;
    for (int distance = 0; size_of(pool) < kMinClassBins; ++distance) {
      for (int other = 0; other < model::kGcClasses; ++other) {
        if (std::abs(other - gc) == distance) pool.insert(pool.end(), ratios[other].begin(), ratios[other].end());
      }
    }
    percents[gc] = percent_of(quantile(pool, 0.5));
  }
  return percents;
}

}  // namespace

double depth_ratio(const model::EvenCoverage& coverage, const BinRun& run, Range bins) {
  double observed = 0;
  double expected = 0;
  for (int bin = bins.begin; bin < bins.end; ++bin) {
    observed += run.bases[bin];
    expected += coverage.gc_percents[run.gc_classes[bin]] / 100.0;
  }
  return observed / (expected * coverage.expected_bases(run.contig));
}

// Medians and quartiles are used throughout, so that duplications and deletions among the bins do not bias the fit.
model::EvenCoverage fit_coverage(std::span<const BinRun> runs) {
  std::vector<double> all;
  std::map<std::string_view, std::vector<double>> by_contig;
  each_covered_bin(runs, [&](const BinRun& run, int bin) {
    all.push_back(run.bases[bin]);
    by_contig[run.contig].push_back(run.bases[bin]);
  });
  if (size_of(all) < kMinKilobases * kBinsPerKilobase) return {};
  model::EvenCoverage coverage;
  coverage.median = static_cast<int>(quantile(all, 0.5));
  if (coverage.median < kMinMedianBases) return {};

  ContigDepths contigs;
  for (auto& [name, bins] : by_contig) {
    const double ratio = size_of(bins) < kMinContigBins ? 1 : quantile(bins, 0.5) / coverage.median;
    contigs[name] = coverage.median * (std::max(ratio, 1 / ratio) < kDeepContigRatio ? 1 : ratio);
    if (ratio >= kDeepContigRatio) coverage.deep_contigs.emplace(name, percent_of(ratio));
  }
  coverage.gc_percents = fit_gc(runs, contigs);

  std::vector<double> kilobases;
  for (const BinRun& run : runs) {
    for (int first = 0; first + kBinsPerKilobase <= size_of(run.bases); first += kBinsPerKilobase) {
      const double ratio = depth_ratio(coverage, run, {first, first + kBinsPerKilobase});
      if (ratio > 0)
        kilobases.push_back(std::log(ratio * coverage.expected_bases(run.contig) / contigs.at(run.contig)));
    }
  }
  if (size_of(kilobases) < kMinKilobases) return {};
  constexpr double kQuartilesPerDeviation = 1.35;  // the interquartile range of a standard normal
  constexpr double kBasesPerFragment = 300;
  // Poisson noise in the number of fragments per kilobase sets a floor on the spread.
  const double by_chance = std::sqrt(kBasesPerFragment / (kBinsPerKilobase * coverage.median));
  const double spread = (quantile(kilobases, 0.75) - quantile(kilobases, 0.25)) / kQuartilesPerDeviation;
  if (spread > kMaxKilobaseSpread) return {};
  coverage.spread = percent_of(std::max(spread, by_chance));
  return coverage;
}

}  // namespace plait::learn
