#include "src/engine/pipeline.hpp"

#include <spdlog/spdlog.h>

#include "plait/detail/base/stopwatch.hpp"
#include "src/output/progress.hpp"
#include "src/threads/ordered.hpp"

namespace plait::engine {
namespace {

void join_sets(std::span<TileOutput> parts, std::span<phase::SetJoiner> joiners) {
  for (TileOutput& part : parts) {
    for (FinishedSegment& finished : part.waiting) {
      for (int sample = 0; sample < size_of(joiners); ++sample)
        rename_sets(joiners[sample].join(finished.records.phases[sample]), sample, finished.records);
    }
  }
}

}  // namespace

output::WorkCounts run_pipeline(std::span<const Tile> tiles, const CallContext& context, int threads,
                                const std::function<void(const TileOutput&)>& write,
                                std::span<phase::SetJoiner> joiners) {
  std::vector<phase::SetJoiner> own_joiners(context.reads->samples().size());
  if (joiners.empty()) joiners = own_joiners;
  u64 total_bytes = 0;
  for (const Tile& tile : tiles) total_bytes += tile.bytes;
  output::Progress progress(total_bytes);
  const Stopwatch clock;
  output::WorkCounts total;
  const auto call_tile = [&](TileCaller& caller, std::size_t tile) { return caller.call(tiles[tile]); };
  const auto write_tile = [&](const TileOutput& output) {
    const Stopwatch watch;
    write(output);
    total += output.work;
    total[output::Stage::kWrite] += watch.seconds();
    if (const auto line = progress.advance(output.bytes, output.work.reads.total(), clock.seconds()))
      spdlog::info(*line);
  };
  // A thread sleeps while the GPU works on its tile, so extra threads keep both the cores and the GPU busy.
  constexpr int kMaxExtraThreads = 12;
  const int extra = context.reads_on_device && context.device->is_gpu() ? kMaxExtraThreads : 0;
  threads::Cores cores(threads);
  threads::with_threads(threads + extra, [&] {
    threads::Workers<TileCaller> callers(
        [&] { return std::make_unique<TileCaller>(context, extra > 0 ? &cores : nullptr); });
    const auto write_parts = [&](const std::vector<TileOutput>& parts) { std::ranges::for_each(parts, write_tile); };
    if (!context.joins_tiles()) {
      threads::run_in_order(tiles.size(), callers, call_tile, write_parts);
      return;
    }
    threads::run_in_two_rounds(
        tiles.size(), callers, call_tile, [&](std::vector<TileOutput>& parts) { join_sets(parts, joiners); },
        [](TileCaller& caller, std::vector<TileOutput>& parts) {
          for (TileOutput& part : parts) caller.pack(part);
        },
        write_parts);
  });
  return total;
}

}  // namespace plait::engine
