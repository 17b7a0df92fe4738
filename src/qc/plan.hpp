#pragma once
// The bases that --qc reports on, and the targets among them (docs/sample-qc.md).

#include <string>

#include "plait/detail/types/region_set.hpp"

namespace plait::qc {

/// An argument of -L, or a row of its file.
struct Target {
  Interval interval;
  std::string name;
};

/// The chart of depth along the genome has at most this many bins.
inline constexpr int kChartBins = 400;

struct Plan {
  std::vector<Contig> contigs;
  std::vector<Target> targets;    ///< sorted; none without -L
  std::vector<Interval> parts;    ///< the called regions, cut at each end of a target
  std::vector<i64> bases_before;  ///< for each part, and for the end

  /// The indices of the parts that overlap the interval.
  [[nodiscard]] Range parts_over(Interval interval) const;
  /// The called bases are laid end to end, and cut into bins of equal length.
  [[nodiscard]] int chart_bin(int part, int pos) const {
    return static_cast<int>((bases_before[part] + pos - parts[part].range.begin) * kChartBins / bases_before.back());
  }
};

/// Targets without a called base are left out.
Plan make_plan(std::span<const Contig> contigs, const RegionSet& called, std::vector<Target> targets);

}  // namespace plait::qc
