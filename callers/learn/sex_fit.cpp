#include "callers/learn/sex_fit.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace plait::learn {
namespace {

/// A level needs this many effective bins: about 10 kb of a genome, or 40 targets.
constexpr double kMinEffectiveBins = 40;
/// It also needs this many fragments, for a genome at low depth.
constexpr double kMinFragments = 300;
/// No probe weighs more than this many effective bins, so that a duplication or a deletion does not set the median.
constexpr double kMaxProbeWeight = 25;

/// The geometric mean of the middle half of the probes' weight, which is steadier than the median of a few.
double middle_level(std::vector<DepthProbe> probes) {
  const auto weight = [](const DepthProbe& probe) { return std::min(probe.effective_bins(), kMaxProbeWeight); };
  std::ranges::sort(probes, {}, &DepthProbe::level);
  double total = 0;
  for (const DepthProbe& probe : probes) total += weight(probe);
  double below = 0;
  double sum = 0;
  for (const DepthProbe& probe : probes) {
    const double inside = std::min(below + weight(probe), 0.75 * total) - std::max(below, 0.25 * total);
    sum += std::max(0.0, inside) * std::log(probe.level());
    below += weight(probe);
  }
  return std::exp(sum / (total / 2));
}

}  // namespace

void DepthProbe::add_bin(double fragments) {
  const double pairs = fragments * (fragments - 1);
  fragments_ += fragments;
  pairs_ += pairs;
  triples_ += pairs * (fragments - 2);
  squared_pairs_ += pairs * pairs;
}

std::optional<double> typical_level(std::span<const DepthProbe> probes) {
  /// A probe under this share of the upper quartile lies between the targets.
  constexpr double kOffTarget = 0.15;
  std::vector<DepthProbe> used(probes.begin(), probes.end());
  std::erase_if(used, [](const DepthProbe& probe) { return probe.level() == 0; });
  if (used.empty()) return {};
  std::ranges::sort(used, {}, &DepthProbe::level);
  const double least = kOffTarget * used[3 * (used.size() - 1) / 4].level();
  std::erase_if(used, [&](const DepthProbe& probe) { return probe.level() < least; });
  double bins = 0;
  double fragments = 0;
  for (const DepthProbe& probe : used) {
    bins += probe.effective_bins();
    fragments += probe.fragments();
  }
  return bins < kMinEffectiveBins || fragments < kMinFragments ? std::nullopt : std::optional(middle_level(used));
}

double level_of_y(std::span<const DepthProbe> probes, double autosomal_level) {
  /// A probe shows Y if its level is between these shares of the autosomes', over a few bins.
  constexpr double kLowest = 0.15;
  constexpr double kHighest = 2;
  constexpr double kMinBins = 3;
  /// That must hold for one in this many of the probes that have reads. Much of Y has no gene or no unique read.
  constexpr int kProbesPerShowing = 4;
  std::vector<DepthProbe> showing;
  std::ranges::copy_if(probes, std::back_inserter(showing), [&](const DepthProbe& probe) {
    const double share = probe.level() / autosomal_level;
    return share >= kLowest && share <= kHighest && probe.effective_bins() >= kMinBins;
  });
  const auto with_reads = std::ranges::count_if(probes, [](const DepthProbe& probe) { return probe.fragments() > 0; });
  return showing.empty() || kProbesPerShowing * std::ssize(showing) < with_reads ? 0 : middle_level(showing);
}

}  // namespace plait::learn
