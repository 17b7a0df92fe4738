#pragma once

#include <functional>

#include "callers/genotype/genotyper.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "src/engine/segment_writer.hpp"
#include "src/engine/window_finder.hpp"

namespace plait {

/// Lets `plait explain` see each window when it is scored and when it is genotyped.
struct WindowWatcher {
  std::function<void(const Window&, const ScoredWindow&, const WindowDetail&, const ReadSet&)> scored;
  std::function<void(const ScoredWindow&, const WindowGenotypes&)> genotyped;
};

/// Takes a tile from the file to its records. One thread uses it, and its memory, for tile after tile.
class TileCaller {
 public:
  /// `cores`, if given, is held while the host does the heavy part of a tile.
  explicit TileCaller(const CallContext& context, Cores* cores = nullptr, WindowWatcher watcher = {});

  /// A tile that does not fit on the device is halved, and one that cannot be halved runs on the CPU. The outputs of
  /// the parts are in order.
  std::vector<TileOutput> call(const Tile& tile);

 private:
  TileOutput call_on(Device& device, const Tile& tile);
  std::unique_ptr<TileStages> load(Device& device, const Tile& tile, WorkCounts& work);
  void genotype(const Segment& segment, const Window& window, ScoredWindow scored, const WindowDetail& detail,
                TileOutput& output);

  const CallContext* context_;
  Cores* cores_;
  WindowWatcher watcher_;
  Arena results_ = host_arena();
  TileLoader loader_;
  WindowFinder finder_;
  ScoredWindows scored_windows_;
  Genotyper genotyper_;
  SegmentRecords records_;
  SegmentWriter writer_;
};

}  // namespace plait
