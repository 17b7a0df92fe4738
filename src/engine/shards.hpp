#pragma once

#include "plait/detail/types/region_set.hpp"
#include "src/engine/tile_planner.hpp"

namespace plait::engine {

/// One of `count` consecutive parts of `regions` with about equal bytes of reads; some are empty if there is little.
/// Cuts lie on kTileGrid or between intervals, and depend on nothing but the arguments.
RegionSet shard_of(const RegionSet& regions, const ByteCounter& bytes, int index, int count);

}  // namespace plait::engine
