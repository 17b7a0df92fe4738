#pragma once
// Takes a tile's reads through the stages of --min-fraction and --mitochondria.

#include "src/load/tile_loader.hpp"
#include "src/tiles/call_context.hpp"

namespace plait::engine {

using tiles::CallContext;

/// For each of the tile's segments, the alleles in and near it, sorted; none without those options. It may choose each
/// sample on `stages`.
std::vector<std::vector<fractions::TestedAllele>> test_tile_alleles(const CallContext& context, const Tile& tile,
                                                                    load::TileLoader& loader,
                                                                    device::TileStages& stages);

/// The alleles near the two ends of the circular contig, from the reads across them. They replace those of the tiles.
std::vector<fractions::TestedAllele> test_junction_alleles(const CallContext& context);

}  // namespace plait::engine
