#include "callers/model/learnt_model.hpp"

#include <cmath>

namespace plait::model {
namespace {

/// A Phred value that falls linearly to `lowest` as a repeat grows from `from` to `to` units.
struct Ramp {
  double from;
  double to;
  double lowest;

  [[nodiscard]] u8 at(int copies, double outside_repeats) const {
    return static_cast<u8>(
        std::lround(std::lerp(outside_repeats, lowest, std::clamp((copies - from) / (to - from), 0.0, 1.0))));
  }
};

/// For units of one base, two bases, and more. They follow GATK's DRAGstr.
constexpr std::array<Ramp, 3> kOpenRamps = {{{4, 12, 27}, {2, 10, 28}, {2, 8, 31}}};
constexpr std::array<Ramp, 3> kPriorRamps = {{{3, 12, 13}, {2, 9, 13}, {1, 6, 15}}};

/// Rough values for each platform of long reads, from public HiFi and R10 data.
struct PlatformDefaults {
  int substitution;  ///< these two are added to a base's quality
  int gap;
  u8 mean_gap;
  u8 extension;
  Ramp homopolymer_extension;
  std::array<Ramp, 3> open;
};
constexpr PlatformDefaults kHifi{10, 6, 32, 16, {5, 20, 5}, {{{1, 10, 21}, {3, 14, 24}, {3, 12, 29}}}};
constexpr PlatformDefaults kNanopore{3, 7, 26, 5, {4, 16, 3}, {{{3, 14, 16}, {2, 14, 20}, {2, 12, 24}}}};

}  // namespace

void set_platform(Platform platform, LibraryModel& library) {
  if (platform == Platform::kShort) return;
  const PlatformDefaults& usual = platform == Platform::kHifi ? kHifi : kNanopore;
  LongReadErrors& errors = library.long_reads;
  errors.platform = platform;
  errors.extension = usual.extension;
  for (int index = 0; index < ByQuality::kClasses; ++index) {
    const int quality = (index * ByQuality::kQualityStep) + 1;
    errors.substitution.phreds[index] = std::min<int>(kDefaultGapOpen, quality + usual.substitution);
    errors.insertion.phreds[index] = errors.deletion.phreds[index] =
        std::min<int>(kDefaultGapOpen, quality + usual.gap);
  }
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int copies = 0; copies <= kMaxRepeatUnits; ++copies) {
      errors.homopolymer_extension[copies] = usual.homopolymer_extension.at(copies, usual.extension);
      const u8 open = usual.open[std::min(period, 3) - 1].at(copies, usual.mean_gap);
      library.gaps.insertion.at(period, copies) = library.gaps.deletion.at(period, copies) = open;
      errors.predicted_insertion.at(period, copies) = errors.predicted_deletion.at(period, copies) = open;
    }
  }
}

LearntModel flat_model(std::span<const LibraryName> libraries) {
  LearntModel model;
  GapTables gaps;
  for (auto& row : gaps.insertion.rows) row.fill(kDefaultGapOpen);
  for (auto& row : model.indel_priors.rows) row.fill(kDefaultIndelPrior);
  gaps.deletion = gaps.insertion;
  gaps.extension.fill(kDefaultGapExtension);
  model.designs.assign(libraries.size(), Design::kShotgun);
  for (const LibraryName& name : libraries) {
    model.libraries.push_back({name, gaps});
    if (model.samples.empty() || model.samples.back().name != name.sample)
      model.samples.push_back({name.sample, {}, {}});
  }
  return model;
}

LearntModel default_model(std::span<const LibraryName> libraries, int stutter_shift) {
  LearntModel model = flat_model(libraries);
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    const int shape = std::min(period, 3) - 1;
    Ramp open = kOpenRamps[shape];
    open.lowest -= stutter_shift;
    for (int copies = 0; copies <= kMaxRepeatUnits; ++copies) {
      model.indel_priors.at(period, copies) = kPriorRamps[shape].at(copies, kDefaultIndelPrior);
      for (LibraryModel& library : model.libraries) {
        GapTables& gaps = library.gaps;
        gaps.insertion.at(period, copies) = gaps.deletion.at(period, copies) = open.at(copies, kDefaultGapOpen);
        // Stutter by one more unit costs about the same for any unit length.
        gaps.extension[period - 1] = std::max(2, (kDefaultGapExtension + (period / 2)) / period);
      }
    }
  }
  return model;
}

}  // namespace plait::model
