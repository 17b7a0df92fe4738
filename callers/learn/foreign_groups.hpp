#pragma once
// Finds read groups that are of another individual than the rest of their sample.

#include "callers/learn/allele_counter.hpp"

namespace plait::learn {

/// Returns the groups in the order in which they were found. Of two that differ, the smaller one counts as foreign.
std::vector<int> find_foreign_groups(std::span<const AlleleCensus> cells);

}  // namespace plait::learn
