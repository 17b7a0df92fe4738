#include "bench/long_reads/measure.hpp"

#include <fmt/ostream.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>

#include "bench/long_reads/read_errors.hpp"
#include "bench/long_reads/slip_counts.hpp"

namespace plait::test {
namespace {

/// Where each grade ends among the reads, from the best to the worst. The worst differ most, so their grades are small.
constexpr std::array kGradeEnds{0.3, 0.6, 0.8, 0.93, 1.0};
/// A burst is at a hot spot if this many reads share it.
constexpr int kHotReads = 3;

/// The errors for each base that a read's qualities claim.
double claimed_errors(const RealRead& read) {
  double sum = 0;
  for (const char quality : read.qualities) sum += std::pow(10.0, ('!' - quality) / 10.0);
  return sum / size_of(read.qualities);
}

/// Percentiles. A long read is more likely to overlap the set's span, so it counts for less.
std::vector<int> read_lengths(const RealSet& set) {
  std::map<int, double> weights;
  double total = 0;
  for (const RealRead& read : set.reads) {
    const double weight = 1.0 / (read.full_length + set.span.length());
    weights[read.full_length] += weight;
    total += weight;
  }
  std::vector<int> lengths;
  double sum = 0;
  for (const auto& [length, weight] : weights) {
    sum += weight;
    while (size_of(lengths) + 0.5 < 100 * sum / total) lengths.push_back(length);
  }
  return lengths;
}

struct GradedRead {
  const RealRead* read = nullptr;
  int grade = 0;
  ReadErrors errors;
};

std::vector<GradedRead> graded_reads(const RealSet& set, std::span<const RepeatSite> sites) {
  std::multimap<double, GradedRead> ranked;
  double total = 0;
  for (const RealRead& read : set.reads) {
    ReadErrors errors = errors_of(read, set, sites);
    total += errors.bases;
    if (errors.bases > 0) ranked.emplace(claimed_errors(read), GradedRead{&read, 0, std::move(errors)});
  }
  if (ranked.empty()) throw std::runtime_error("no read covers a confident base away from true variants");
  std::vector<GradedRead> reads;
  double before = 0;
  for (auto& [claimed, read] : ranked) {
    read.grade = static_cast<int>(std::ranges::upper_bound(kGradeEnds, before / total) - kGradeEnds.begin());
    before += read.errors.bases;
    reads.push_back(std::move(read));
  }
  return reads;
}

/// Gives each burst to a hot spot or to its read's grade.
void share_out_bursts(const RealSet& set, const std::vector<GradedRead>& reads, LongReadProfile& profile) {
  std::map<std::pair<int, char>, std::vector<std::pair<const GradedRead*, Burst>>> alike;
  for (const GradedRead& read : reads) {
    for (const SeenBurst& seen : read.errors.bursts)
      alike[{seen.pos, seen.leftmost_edit}].emplace_back(&read, seen.burst);
  }
  for (const auto& [place, bursts] : alike) {
    if (size_of(bursts) < kHotReads) {
      for (const auto& [read, burst] : bursts) profile.grades[read->grade].bursts.push_back(burst);
      continue;
    }
    HotSpot& spot = profile.hot_spots.emplace_back();
    for (const auto& [read, burst] : bursts) spot.bursts[read->read->reverse ? 1 : 0].push_back(burst);
    std::array<double, 2> depths{};
    for (const RealRead& read : set.reads) depths[read.reverse ? 1 : 0] += read.range.contains(place.first) ? 1 : 0;
    for (const int strand : {0, 1}) spot.shares[strand] = size_of(spot.bursts[strand]) / std::max(1.0, depths[strand]);
  }
  profile.hot_spot_rate = size_of(profile.hot_spots) / static_cast<double>(std::ranges::count(set.known, true));
}

/// The profile must have its slips and its bursts.
void measure_grade(int index, const std::vector<GradedRead>& reads, std::span<const RepeatSite> sites,
                   LongReadProfile& profile) {
  ReadGrade& grade = profile.grades[index];
  double all_bases = 0;
  double bases = 0;
  std::string plain;
  std::array<double, kRepeatKinds> seen{};
  std::array<double, kRepeatKinds> expected{};
  for (const GradedRead& read : reads) {
    all_bases += read.errors.bases;
    if (read.grade != index) continue;
    bases += read.errors.bases;
    plain += read.errors.plain_qualities;
    for (const SeenRepeat& repeat : read.errors.repeats) {
      const int kind = sites[repeat.site].kind();
      seen[kind] += repeat.units == 0 ? 0 : 1;
      for (const auto& chances : profile.slips_of(sites[repeat.site]))
        expected[kind] += std::accumulate(chances.begin(), chances.end(), 0.0);
      if (!repeat.qualities.empty()) grade.repeat_qualities[kind][reading_of(repeat.units)].push_back(repeat.qualities);
    }
  }
  grade.share = bases / all_bases;
  grade.burst_rate = size_of(grade.bursts) / std::max(1.0, bases);
  if (!plain.empty()) grade.plain_qualities = plain;
  for (int kind = 0; kind < kRepeatKinds; ++kind) grade.slip_factors[kind] = (seen[kind] + 1) / (expected[kind] + 1);
}

void report_rates(const std::vector<GradedRead>& reads, const LongReadProfile& profile, std::ostream& report) {
  const auto total = [&](int ReadErrors::* count) {
    double sum = 0;
    for (const GradedRead& read : reads) sum += read.errors.*count;
    return sum;
  };
  const double kilobases = total(&ReadErrors::bases) / 1000;
  fmt::print(report, "{} reads with a median length of {}, and {:.0f} kb of them measured\n", reads.size(),
             profile.lengths[profile.lengths.size() / 2], kilobases);
  fmt::print(report, "in a kb: {:.3f} mismatches, {:.3f} insertions, {:.3f} deletions, {:.3f} hot spots\n",
             total(&ReadErrors::mismatches) / kilobases, total(&ReadErrors::insertions) / kilobases,
             total(&ReadErrors::deletions) / kilobases, 1000 * profile.hot_spot_rate);
  for (const ReadGrade& grade : profile.grades) {
    fmt::print(report, "{:3.0f}% of bases: {:.3f} bursts in a kb, slips times {:.2f}\n", 100 * grade.share,
               1000 * grade.burst_rate, fmt::join(grade.slip_factors, " "));
  }
}

}  // namespace

LongReadProfile measure_profile(const RealSet& set, std::ostream& report) {
  const std::vector<RepeatSite> sites = repeat_sites(set.reference);
  const std::vector<GradedRead> reads = graded_reads(set, sites);
  LongReadProfile profile;
  profile.lengths = read_lengths(set);
  profile.grades.resize(kGradeEnds.size());
  SlipCounts counts;
  for (const GradedRead& read : reads) {
    for (const SeenRepeat& repeat : read.errors.repeats)
      counts.add(sites[repeat.site], read.read->reverse, repeat.units);
  }
  counts.fill(profile);
  share_out_bursts(set, reads, profile);
  for (int grade = 0; grade < size_of(profile.grades); ++grade) measure_grade(grade, reads, sites, profile);
  report_rates(reads, profile, report);
  counts.report(profile, report);
  return profile;
}

}  // namespace plait::test
