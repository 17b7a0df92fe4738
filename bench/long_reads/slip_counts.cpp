#include "bench/long_reads/slip_counts.hpp"

#include <fmt/ostream.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace plait::test {
namespace {

/// A class of repeats with fewer loci borrows those of the nearest classes.
constexpr int kFewestLoci = 6;

}  // namespace

void SlipCounts::add(const RepeatSite& site, bool reverse, int units) {
  Locus& locus = loci_[{site.period, std::min(site.range.length(), kLongestRepeat)}][site.range.begin];
  const int strand = reverse ? 1 : 0;
  locus.site = site;
  ++locus.depths[strand];
  ++locus.reads[strand][reading_of(units)];
  if (units != 0) locus.slips.push_back(units);
}

Slips SlipCounts::slips_near(int period, int length) const {
  // Homopolymers borrow only from each other. Among the rest, a base more in the unit is as far as 8 in the length.
  std::map<int, std::vector<const Locus*>> by_distance;
  for (const auto& [key, loci] : loci_) {
    if ((key.first == 1) != (period == 1)) continue;
    auto& near = by_distance[std::abs(key.second - length) + (8 * std::abs(key.first - period))];
    for (const Locus& locus : std::views::values(loci)) near.push_back(&locus);
  }
  std::vector<const Locus*> taken;
  for (const auto& near : std::views::values(by_distance)) {
    if (size_of(taken) < kFewestLoci) taken.insert(taken.end(), near.begin(), near.end());
  }
  Slips slips;
  double reads = 0;
  for (const Locus* locus : taken) {
    reads += locus->depths[0] + locus->depths[1];
    for (const int units : locus->slips) {
      std::vector<double>& counts = slips[reading_of(units)];
      counts.resize(std::max(size_of(counts), std::abs(units)));
      ++counts[std::abs(units) - 1];
    }
  }
  for (std::vector<double>& counts : slips) {
    for (double& count : counts) count /= reads;
  }
  return slips;
}

// Two reads of a locus both slip more often than two of different loci, by the factor exp(variance).
SlipVariation SlipCounts::variation_of(int kind, Reading reading, const LongReadProfile& profile) const {
  // Pairs of reads on one strand, and on both. They start at one, so that few data give little variation.
  std::array<double, 2> seen{1, 1};
  std::array<double, 2> expected{1, 1};
  for (const auto& loci : std::views::values(loci_)) {
    for (const Locus& locus : std::views::values(loci)) {
      if (locus.site.kind() != kind) continue;
      const std::vector<double>& chances = profile.slips_of(locus.site)[reading];
      const double both = std::pow(std::accumulate(chances.begin(), chances.end(), 0.0), 2);
      for (const int strand : {0, 1}) {
        seen[0] += locus.reads[strand][reading] * (locus.reads[strand][reading] - 1) / 2;
        expected[0] += both * locus.depths[strand] * (locus.depths[strand] - 1) / 2;
      }
      seen[1] += locus.reads[0][reading] * locus.reads[1][reading];
      expected[1] += both * locus.depths[0] * locus.depths[1];
    }
  }
  const double whole = std::max(0.0, std::log(seen[0] / expected[0]));
  const double of_locus = std::clamp(std::log(seen[1] / expected[1]), 0.0, whole);
  return {of_locus, whole - of_locus};
}

void SlipCounts::fill(LongReadProfile& profile) const {
  for (int period = 1; period <= kLongestUnit; ++period) {
    for (int length = 2; length <= kLongestRepeat; ++length)
      profile.slips[period - 1][length] = slips_near(period, length);
  }
  for (int kind = 0; kind < kRepeatKinds; ++kind) {
    for (const Reading reading : {kShorter, kLonger})
      profile.variation[kind][reading] = variation_of(kind, reading, profile);
  }
}

void SlipCounts::report(const LongReadProfile& profile, std::ostream& out) const {
  constexpr std::array<std::string_view, kRepeatKinds> kNames{"homopolymers of 2-3",  "homopolymers of 4-6",
                                                              "homopolymers of 7-11", "homopolymers from 12",
                                                              "other repeats to 15",  "other repeats from 16"};
  for (int kind = 0; kind < kRepeatKinds; ++kind) {
    int count = 0;
    std::array<double, 3> reads{};
    for (const auto& loci : std::views::values(loci_)) {
      for (const Locus& locus : std::views::values(loci)) {
        if (locus.site.kind() != kind) continue;
        ++count;
        for (const Reading reading : {kShorter, kLonger, kRight})
          reads[reading] += locus.reads[0][reading] + locus.reads[1][reading];
      }
    }
    const double percent = 100 / std::max(1.0, reads[kShorter] + reads[kLonger] + reads[kRight]);
    const auto& [shorter, longer] = profile.variation[kind];
    fmt::print(out, "{:21} {:6} loci: {:6.3f}% short, {:6.3f}% long; ", kNames[kind], count, percent * reads[kShorter],
               percent * reads[kLonger]);
    fmt::print(out, "variances of locus and strand {:.2f} {:.2f}, {:.2f} {:.2f}\n", shorter.of_locus, shorter.of_strand,
               longer.of_locus, longer.of_strand);
  }
}

}  // namespace plait::test
