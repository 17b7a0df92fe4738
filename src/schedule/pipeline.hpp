#pragma once

#include <functional>
#include <span>

#include "src/schedule/tile_caller.hpp"

namespace plait {

/// Calls the tiles on `threads` threads and writes their records in order. The first error stops it and is rethrown.
/// `prepare`, if set, gets each output on the thread that made it.
WorkCounts run_pipeline(std::span<const Tile> tiles, const CallContext& context, int threads,
                        const std::function<void(const TileOutput&)>& write,
                        const std::function<void(TileOutput&)>& prepare = {});

}  // namespace plait
