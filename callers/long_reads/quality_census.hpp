#pragma once
// Counts what the base qualities of long reads say of their errors, and fits model::LongReadErrors to that.

#include <map>

#include "callers/model/learnt_model.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::long_reads {

using ByQualityCounts = std::array<i64, model::ByQuality::kClasses>;

/// One library's.
struct QualityCounts {
  /// Bases by their quality, and the places between two bases by the lower of theirs. A repeat without units stands for
  /// all other bases.
  model::ByRepeat<ByQualityCounts> bases;
  model::ByRepeat<ByQualityCounts> places;
  /// The errors outside repeats. A gap has the lowest quality of those where it may lie.
  ByQualityCounts substitutions{};
  ByQualityCounts insertions{};
  ByQualityCounts deletions{};
  i64 gap_bases = 0;

  QualityCounts& operator+=(const QualityCounts& other);
};

/// By library.
using QualityCensus = std::map<int, QualityCounts>;

/// Counts the long reads, which must lie in `cell`. Differences that many reads share are variants, and are left out.
QualityCensus count_qualities(const reads::ReadSet& reads, RefView ref, Range cell);

/// `errors` comes with the platform's defaults, near which it stays if there is little data.
void fit_qualities(const QualityCounts& counts, model::LongReadErrors& errors);

}  // namespace plait::long_reads
