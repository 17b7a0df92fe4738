#include "src/schedule/pipeline.hpp"

#include <spdlog/spdlog.h>

#include "plait/detail/stopwatch.hpp"
#include "src/schedule/ordered.hpp"
#include "src/schedule/progress.hpp"

namespace plait {

WorkCounts run_pipeline(std::span<const Tile> tiles, const CallContext& context, int threads,
                        const std::function<void(const TileOutput&)>& write,
                        const std::function<void(TileOutput&)>& prepare) {
  u64 total_bytes = 0;
  for (const Tile& tile : tiles) total_bytes += tile.bytes;
  Progress progress(total_bytes);
  const Stopwatch clock;
  WorkCounts total;
  const auto call_tile = [&](TileCaller& caller, std::size_t tile) {
    TileOutput output = caller.call(tiles[tile]);
    const Stopwatch watch;
    if (prepare) prepare(output);
    output.work[Stage::kWrite] += watch.seconds();
    return output;
  };
  const auto write_tile = [&](const TileOutput& output) {
    const Stopwatch watch;
    write(output);
    total += output.work;
    total[Stage::kWrite] += watch.seconds();
    if (const auto line = progress.advance(output.bytes, output.work.all_reads(), clock.seconds())) spdlog::info(*line);
  };
  with_threads(threads, [&] {
    Workers<TileCaller> callers([&] { return std::make_unique<TileCaller>(context); });
    run_in_order(tiles.size(), callers, call_tile, write_tile);
  });
  return total;
}

}  // namespace plait
