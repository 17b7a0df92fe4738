#pragma once

#include "callers/learn/stutter_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// One library's long reads across one repeat.
struct RepeatLengths {
  int library = 0;
  int period = 1;
  int copies = 0;
  std::vector<std::pair<int, int>> reads;  ///< pairs of the units gained and a count, the most common first

  auto operator<=>(const RepeatLengths&) const = default;
};

/// The number of repeats with each pattern of reads.
using LengthCensus = std::map<RepeatLengths, i64>;

/// Adds to `census` the lengths that spanning reads show at each repeat that starts in `owned`.
void count_repeats(const reads::ReadSet& reads, RefView ref, Range owned, RepeatCensus& census,
                   LengthCensus* long_reads = nullptr);

}  // namespace plait::learn
