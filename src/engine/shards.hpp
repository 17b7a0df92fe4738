#pragma once

#include "plait/detail/types/region_set.hpp"
#include "src/engine/tile_planner.hpp"

namespace plait::engine {

/// Cuts `regions` into `count` consecutive shards with about equal bytes of reads, and returns one, which may be empty.
/// Cuts lie on kTileGrid or between intervals, and depend only on the arguments, so separate jobs agree on them.
RegionSet shard_of(const RegionSet& regions, const ByteCounter& bytes, int index, int count);

}  // namespace plait::engine
