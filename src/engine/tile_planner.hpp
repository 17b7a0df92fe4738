#pragma once

#include <functional>
#include <span>
#include <vector>

#include "plait/detail/types/contig.hpp"
#include "plait/detail/types/tile.hpp"

namespace plait::engine {

struct TileSizes {
  int threads = 1;
  /// Each thread should get several tiles, within these sizes.
  u64 min_bytes = 0;
  u64 max_bytes = 0;
  /// If set, tiles are cut at multiples of this instead, up to kMaxTileBases.
  int fixed_bases = 0;
};

/// The file's bytes over an interval, which are 0 only if it has no reads.
using ByteCounter = std::function<u64(Interval)>;

/// Covers the sorted, disjoint `intervals` in order, but for stretches with no reads near them.
std::vector<Tile> plan_tiles(std::span<const Interval> intervals, const ByteCounter& bytes, const TileSizes& sizes);

/// Two tiles with the same records between them; none if it lies in one cell of kTileGrid.
std::vector<Tile> halves_of(const Tile& tile);

}  // namespace plait::engine
