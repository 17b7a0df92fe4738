#pragma once
// Estimates the fraction of a sample's fragments that are another individual's, without a panel of known SNPs.

#include <optional>

#include "callers/learn/allele_counter.hpp"

namespace plait::learn {

/// `ploidy` is 1 or 2. Returns nothing if the sites neither show contamination nor rule out a few percent of it.
std::optional<double> fit_contamination(std::span<const AlleleCensus> cells, int ploidy);

}  // namespace plait::learn
