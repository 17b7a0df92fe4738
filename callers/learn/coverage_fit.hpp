#pragma once
// Fits the depth that a sample is expected to have in a bin.

#include <vector>

#include "callers/model/coverage.hpp"

namespace plait::learn {

/// Consecutive bins of one sample.
struct BinRun {
  std::string_view contig;
  std::span<const u8> gc_classes;
  std::vector<u32> bases;
};

/// The result's median is 0 if depth is too low or too uneven to infer copy number, or if there are too few bins.
model::EvenCoverage fit_coverage(std::span<const BinRun> runs);

/// Observed over expected depth in some of a run's bins.
double depth_ratio(const model::EvenCoverage& coverage, const BinRun& run, Range bins);

}  // namespace plait::learn
