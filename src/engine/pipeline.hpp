#pragma once

#include <functional>
#include <span>

#include "src/engine/tile_caller.hpp"

namespace plait::engine {

/// Calls the tiles on `threads` threads and writes their records in order. The first error stops it and is rethrown.
/// `joiners`, by sample, may know the phase sets of the reads before the tiles.
output::WorkCounts run_pipeline(std::span<const Tile> tiles, const CallContext& context, int threads,
                                const std::function<void(const TileOutput&)>& write,
                                std::span<phase::SetJoiner> joiners = {});

}  // namespace plait::engine
