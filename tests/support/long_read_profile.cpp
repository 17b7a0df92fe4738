#include "tests/support/long_read_profile.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "tests/support/random.hpp"

namespace plait::test {
namespace {

/// Equally likely qualities.
using Quantiles = std::array<int, 5>;

/// It holds from this length to that of the next row.
struct SlipRow {
  int length;
  std::array<double, 2> chances;  ///< by Reading
  double further;                 ///< the chance that a slip goes on for another unit
};

struct GradeRow {
  double share;
  double burst_rate;
  std::array<double, kRepeatKinds> slip_factors;
  std::vector<std::pair<int, int>> plain;  ///< qualities, each with its percentage
};

/// What a built-in profile is made from.
struct ProfileSummary {
  std::vector<SlipRow> homopolymers;
  std::vector<SlipRow> longer_units;
  std::vector<GradeRow> grades;
  std::vector<std::pair<std::string, int>> bursts;  ///< edits, each with its percentage
  /// The lowest quality at a burst; and at a repeat, by kind, when it slips and when it is right.
  Quantiles at_burst;
  std::array<Quantiles, kRepeatKinds> at_slip;
  std::array<Quantiles, kRepeatKinds> at_right;
  /// How much higher a quality is for each base further from the lowest.
  int slope;
};

/// Qualities of `length` bases and their flanks, of which the first `low` after the flank are the lowest.
std::string dip(int lowest, int low, int length, int slope) {
  std::string qualities;
  for (int i = -kQualityFlank; i < length + kQualityFlank; ++i)
    qualities += static_cast<char>('!' + std::min(40, lowest + (slope * std::max({0, -i, i - low + 1}))));
  return qualities;
}

ReadGrade grade_from(const GradeRow& row, const ProfileSummary& summary) {
  ReadGrade grade{row.share, row.burst_rate, {}, row.slip_factors, {}, ""};
  std::string percentiles;
  for (const auto& [quality, percent] : row.plain) percentiles.append(percent, static_cast<char>('!' + quality));
  Random random(1);
  while (size_of(grade.plain_qualities) < 10'000) grade.plain_qualities += random.one_of(percentiles);
  for (const auto& [edits, percent] : summary.bursts) {
    const int length = size_of(edits) - static_cast<int>(std::ranges::count(edits, 'D'));
    for (const int lowest : summary.at_burst)
      grade.bursts.insert(grade.bursts.end(), percent,
                          {edits, dip(lowest, std::max(1, length), length, summary.slope)});
  }
  for (int kind = 0; kind < kRepeatKinds; ++kind) {
    for (const Reading reading : {kShorter, kLonger, kRight}) {
      if (kind == 0 && reading == kRight) continue;
      for (const int lowest : (reading == kRight ? summary.at_right : summary.at_slip)[kind])
        grade.repeat_qualities[kind][reading].push_back(dip(lowest, 1, 12, summary.slope));
    }
  }
  return grade;
}

LongReadProfile profile_from(const ProfileSummary& summary) {
  LongReadProfile profile;
  profile.grades.clear();
  for (const GradeRow& row : summary.grades) profile.grades.push_back(grade_from(row, summary));
  for (int period = 1; period <= kLongestUnit; ++period) {
    for (const SlipRow& row : period == 1 ? summary.homopolymers : summary.longer_units) {
      Slips slips;
      for (const Reading reading : {kShorter, kLonger}) {
        for (int more = 0; more < 6; ++more)
          slips[reading].push_back(row.chances[reading] * (1 - row.further) * std::pow(row.further, more));
      }
      std::ranges::fill(std::span(profile.slips[period - 1]).subspan(row.length), slips);
    }
  }
  return profile;
}

/// Adds so many hot spots of each strand, where that strand has the edits in `share` of its reads.
void add_hot_spots(int count, double share, double other_share, const std::string& edits, LongReadProfile& profile) {
  const std::vector<Burst> bursts{{edits, dip(8, 1, 1, 3)}};
  profile.hot_spots.insert(profile.hot_spots.end(), count, {{share, other_share}, {bursts, bursts}});
  profile.hot_spots.insert(profile.hot_spots.end(), count, {{other_share, share}, {bursts, bursts}});
}

}  // namespace

LongReadProfile hifi_profile() {
  LongReadProfile profile = profile_from({
      .homopolymers = {{2, {0.0014, 0.0011}, 0},
                       {3, {0.0044, 0.003}, 0},
                       {4, {0.011, 0.005}, 0},
                       {5, {0.018, 0.009}, 0},
                       {6, {0.033, 0.018}, 0},
                       {7, {0.06, 0.03}, 0.02},
                       {10, {0.08, 0.05}, 0.02},
                       {12, {0.14, 0.09}, 0.02},
                       {16, {0.18, 0.13}, 0.03}},
      .longer_units = {{8, {0.001, 0.0004}, 0}, {16, {0.002, 0.005}, 0}},
      .grades = {{0.6, 0.00007, {0.33, 0.5, 0.65, 0.9, 0.75, 1}, {{17, 1}, {27, 2}, {35, 3}, {40, 94}}},
                 {0.33, 0.0005, {1.65, 1.6, 1.45, 1.15, 1.3, 1}, {{10, 3}, {17, 4}, {22, 4}, {35, 14}, {40, 75}}},
                 {0.07, 0.0017, {3.7, 2.5, 2.1, 1.4, 2, 1}, {{3, 2}, {10, 6}, {17, 10}, {27, 17}, {35, 25}, {40, 40}}}},
      .bursts = {{"I", 58}, {"II", 3}, {"D", 13}, {"DD", 2}, {"T", 4}, {"V", 16}, {"I==V", 2}, {"D==I", 2}},
      .at_burst = {3, 10, 10, 17, 27},
      .at_slip = {{{3, 10, 10, 17, 27},
                   {3, 10, 10, 17, 35},
                   {3, 3, 10, 17, 27},
                   {3, 3, 10, 17, 27},
                   {3, 3, 3, 10, 22},
                   {3, 3, 3, 10, 22}}},
      .at_right = {{{},
                    {10, 22, 35, 40, 40},
                    {10, 17, 22, 27, 40},
                    {3, 10, 10, 17, 27},
                    {17, 27, 35, 40, 40},
                    {17, 27, 35, 40, 40}}},
      .slope = 40,
  });
  profile.platform = "PACBIO";
  profile.lengths = {7'600, 11'600, 13'100, 14'400, 15'600, 16'800, 18'500, 20'500, 23'100, 27'400};
  profile.variation = {
      {{{{0.3, 0}, {0.1, 0}}}, {{{0.1, 0}, {0.2, 0.3}}}, {{{0.1, 0}, {0, 0}}}, {{{0.2, 0}, {0, 0.1}}}}};
  return profile;
}

LongReadProfile nanopore_profile() {
  LongReadProfile profile = profile_from({
      .homopolymers = {{2, {0.004, 0.0025}, 0.1},
                       {3, {0.01, 0.005}, 0.1},
                       {4, {0.023, 0.007}, 0.15},
                       {6, {0.055, 0.016}, 0.25},
                       {7, {0.08, 0.05}, 0.35},
                       {10, {0.18, 0.13}, 0.4},
                       {12, {0.25, 0.33}, 0.4},
                       {16, {0.38, 0.31}, 0.45}},
      .longer_units = {{8, {0.013, 0.011}, 0.1}},
      .grades =
          {{0.61, 0.0016, {0.42, 0.56, 0.85, 1, 0.87, 0.8}, {{12, 2}, {20, 4}, {30, 14}, {35, 25}, {39, 35}, {44, 20}}},
           {0.33, 0.0045, {1.05, 1, 1.05, 1, 1.3, 0.85}, {{8, 2}, {14, 4}, {25, 14}, {33, 25}, {37, 35}, {43, 20}}},
           {0.06, 0.029, {6.8, 5.5, 2.5, 1, 1.3, 1}, {{6, 5}, {10, 15}, {16, 20}, {24, 25}, {33, 20}, {38, 15}}}},
      .bursts = {{"T", 18},
                 {"V", 12},
                 {"I", 12},
                 {"II", 4},
                 {"D", 7},
                 {"DD", 4},
                 {"TT", 3},
                 {"VT", 4},
                 {"DD=TV", 10},
                 {"II==T=V", 10},
                 {"VT=T==DDD", 8},
                 {"TV=I==VT==D", 8}},
      .at_burst = {4, 6, 7, 10, 16},
      .at_slip = {{{5, 6, 8, 11, 16},
                   {6, 9, 12, 17, 25},
                   {7, 13, 18, 22, 28},
                   {11, 17, 19, 22, 26},
                   {10, 12, 17, 23, 30},
                   {10, 12, 17, 23, 30}}},
      .at_right = {{{},
                    {13, 27, 32, 35, 39},
                    {13, 22, 27, 30, 34},
                    {9, 17, 20, 23, 27},
                    {12, 24, 29, 32, 36},
                    {12, 24, 29, 32, 36}}},
      .slope = 3,
  });
  profile.platform = "ONT";
  profile.lengths = {1'200, 3'100, 6'800, 14'600, 24'500, 29'600, 35'800, 39'600, 48'300, 57'400};
  profile.variation = {{{{{0.5, 0.9}, {0.7, 1}}},
                        {{{0.2, 0.7}, {0.1, 1.1}}},
                        {{{0, 0.3}, {0.3, 0.1}}},
                        {{{0.1, 0.1}, {0.1, 0}}},
                        {{{0.6, 0.4}, {0, 1.3}}}}};
  profile.hot_spot_rate = 0.002;
  for (const char* edits : {"T", "V", "I", "D"}) {
    add_hot_spots(4, 0.09, 0.04, edits, profile);
    add_hot_spots(4, 0.13, 0, edits, profile);
    add_hot_spots(2, 0.27, 0.02, edits, profile);
  }
  return profile;
}

}  // namespace plait::test
