#include "callers/model/typical_depth.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace plait::model {
namespace {

constexpr double kMaxSpread = 0.35;
constexpr i64 kMinPlaces = 50;
/// Deeper samples are down-sampled too often for their depth to tell anything.
constexpr int kMaxMedian = 120;
/// The density, over the logarithm, of depths that follow no rule.
constexpr double kUnruly = 0.01;

}  // namespace

double TypicalDepth::log10_preference(double own, double all) const {
  if (median == 0 || own <= 0) return 0;
  const double deviation = spread / 100.0;
  const auto density = [&](double depth) {
    const double z = std::log(depth / median) / deviation;
    return kUnruly + (std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2 / deviation);
  };
  return std::log10(density(own) / density(all));
}

TypicalDepth fit_depth(const std::map<int, i64>& places) {
  // Places count by their depth, so that an exome's stray reads do not pass for an even, shallow genome.
  i64 count = 0;
  i64 total = 0;
  for (const auto& [depth, times] : places) {
    count += depth > 0 ? times : 0;
    total += depth * times;
  }
  if (count < kMinPlaces) return {};
  const auto quantile = [&](i64 percent) {
    i64 below = 0;
    return std::ranges::find_if(places,
                                [&](const auto& p) { return 100 * (below += p.first * p.second) >= percent * total; })
        ->first;
  };
  const int median = quantile(50);
  const double spread = std::max(1 / std::sqrt(median), std::log(static_cast<double>(quantile(84)) / quantile(16)) / 2);
  if (spread > kMaxSpread || median > kMaxMedian) return {};
  return {median, static_cast<int>(std::lround(100 * spread))};
}

}  // namespace plait::model
