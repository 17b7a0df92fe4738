#include "src/schedule/pipeline.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <spdlog/spdlog.h>

#include "plait/detail/stopwatch.hpp"
#include "src/schedule/progress.hpp"

namespace plait {
namespace {

/// Reads are held for one tile a thread. The further tiles in flight are only text that waits for a slow one.
constexpr std::size_t kTilesInFlightPerThread = 8;

}  // namespace

WorkCounts run_pipeline(std::span<const Tile> tiles, const CallContext& context, int threads, VcfWriter& writer) {
  u64 total_bytes = 0;
  for (const Tile& tile : tiles) total_bytes += tile.bytes;
  Progress progress(total_bytes);
  const Stopwatch clock;
  WorkCounts total;
  tbb::enumerable_thread_specific<std::unique_ptr<TileCaller>> callers;

  std::size_t next = 0;
  const auto take_tile = [&](tbb::flow_control& control) {
    if (next >= tiles.size()) control.stop();
    return next++;
  };
  const auto call_tile = [&](std::size_t tile) {
    std::unique_ptr<TileCaller>& caller = callers.local();
    if (!caller) caller = std::make_unique<TileCaller>(context);
    return caller->call(tiles[tile]);
  };
  const auto write_tile = [&](const TileOutput& output) {
    const Stopwatch watch;
    writer.write(output.vcf_lines);
    total += output.work;
    total[Stage::kWrite] += watch.seconds();
    if (const auto line = progress.advance(output.bytes, output.work.all_reads(), clock.seconds())) spdlog::info(*line);
  };

  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute([&] {
    tbb::parallel_pipeline(kTilesInFlightPerThread * threads,
                           tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, take_tile) &
                               tbb::make_filter<std::size_t, TileOutput>(tbb::filter_mode::parallel, call_tile) &
                               tbb::make_filter<TileOutput, void>(tbb::filter_mode::serial_in_order, write_tile));
  });
  return total;
}

}  // namespace plait
