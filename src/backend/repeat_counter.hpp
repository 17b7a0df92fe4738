#pragma once

#include "callers/slippage_fit.hpp"
#include "src/reads/read_set.hpp"

namespace plait {

/// Adds, for each repeat that starts in `own`, the lengths that the reads across it show.
void count_repeats(const ReadSet& reads, RefView ref, Range own, RepeatCensus& census);

}  // namespace plait
