#pragma once
// Fits the depth that a sample is expected to have in a bin.

#include <vector>

#include "callers/model/coverage.hpp"

namespace plait::learn {

/// Neighbouring bins of one sample.
struct BinRun {
  std::string_view contig;
  std::span<const u8> gc_classes;
  std::vector<u32> bases;
};

/// It has no median if the depth is too low or too uneven to count copies by, or if there are too few bins to tell.
model::EvenCoverage fit_coverage(std::span<const BinRun> runs);

/// The depth of some of a run's bins, over what is expected there.
double depth_ratio(const model::EvenCoverage& coverage, const BinRun& run, Range bins);

}  // namespace plait::learn
