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
  /// The bases on each side of a segment that its long reads are phased by. A tile has several times as many itself.
  int context = 0;
};

/// Estimates the bytes of reads over an interval. Zero must mean that there are none.
using ByteCounter = std::function<u64(Interval)>;

/// Covers the sorted, disjoint `intervals` with tiles in order, skipping stretches without reads nearby. Intervals are
/// bisected on the grid until the pieces are small, and consecutive pieces are packed greedily up to the target size.
std::vector<Tile> plan_tiles(std::span<const Interval> intervals, const ByteCounter& bytes, const TileSizes& sizes);

/// Splits a tile into two that together give the same records. Returns none if it lies in one cell of kTileGrid.
std::vector<Tile> halves_of(const Tile& tile);

}  // namespace plait::engine
