#include "callers/model/typical_depth.hpp"

#include <algorithm>
#include <cmath>

namespace plait::model {
namespace {

constexpr double kMaxSpread = 0.35;  ///< as a standard deviation of log depth
constexpr i64 kMinPositions = 50;
/// Deeper samples are down-sampled too often for their depth to be informative.
constexpr int kMaxMedian = 120;

}  // namespace

TypicalDepth fit_depth(const std::map<int, i64>& histogram) {
  // Positions are weighted by depth, so that an exome's off-target reads do not look like an even, shallow genome.
  i64 count = 0;
  i64 total = 0;
  for (const auto& [depth, times] : histogram) {
    count += depth > 0 ? times : 0;
    total += depth * times;
  }
  if (count < kMinPositions) return {};
  const auto quantile = [&](i64 percent) {
    i64 below = 0;
    return std::ranges::find_if(histogram,
                                [&](const auto& p) { return 100 * (below += p.first * p.second) >= percent * total; })
        ->first;
  };
  const int median = quantile(50);
  // The 16th and 84th percentiles are one standard deviation from the median. Poisson noise sets the floor.
  const double spread = std::max(1 / std::sqrt(median), std::log(static_cast<double>(quantile(84)) / quantile(16)) / 2);
  if (spread > kMaxSpread || median > kMaxMedian) return {};
  return {median, static_cast<int>(std::lround(100 * spread))};
}

}  // namespace plait::model
