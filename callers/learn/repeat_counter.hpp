#pragma once

#include "callers/learn/stutter_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// Adds, for each repeat that starts in `own`, the lengths that the reads across it show.
void count_repeats(const reads::ReadSet& reads, RefView ref, Range own, RepeatCensus& census);

}  // namespace plait::learn
