#pragma once

#include "callers/learn/stutter_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// Adds to `census` the lengths that spanning reads show at each repeat that starts in `owned`.
void count_repeats(const reads::ReadSet& reads, RefView ref, Range owned, RepeatCensus& census);

}  // namespace plait::learn
