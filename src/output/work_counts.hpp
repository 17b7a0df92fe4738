#pragma once

#include <array>
#include <string_view>

#include "callers/reads/filter.hpp"

namespace plait::output {

enum class Stage : u8 { kLearn, kLoad, kEvidence, kWindows, kDeviceWait, kAssemble, kLikelihoods, kGenotype, kWrite };
inline constexpr std::array<std::string_view, 9> kStageNames = {
    "learn", "load", "evidence", "windows", "device_wait", "assemble", "likelihoods", "genotype", "write"};

enum class Count : u8 {
  kTilesReadOnDevice,
  kTilesLeftToHost,
  kTilesHalved,
  kWindows,
  kGpuWindows,
  kWindowsGenotypedOnDevice,
  kLargeTierWindows,
  kCyclicWindows,
  kCappedWindows,
  kDownsampledWindows,
  kSiteBySiteWindows,
  kCutAlleleWindows,
  kUnexplainedWindows,
  kReadsWithoutMapq,  ///< over all reads that tiles load, so those in halos count twice
  kHaplotypes,
  kCells,
  kGpuCells,
  kRedoneCells,
  kRecords,
  kPassingRecords,
  kEnd,
};

/// The counts and times of one or more tiles. Seconds are summed over threads.
struct WorkCounts {
  reads::ReadCounts reads{};
  std::array<u64, static_cast<int>(Count::kEnd)> counts{};
  std::array<double, kStageNames.size()> seconds{};

  u64& operator[](Count count) { return counts[static_cast<int>(count)]; }
  u64 operator[](Count count) const { return counts[static_cast<int>(count)]; }
  double& operator[](Stage stage) { return seconds[static_cast<int>(stage)]; }

  WorkCounts& operator+=(const WorkCounts& other) {
    const auto add = [](auto& to, const auto& from) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i] += from[i];
    };
    add(reads, other.reads);
    add(counts, other.counts);
    add(seconds, other.seconds);
    return *this;
  }
};

}  // namespace plait::output
