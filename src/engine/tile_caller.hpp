#pragma once

#include <optional>
#include <string>
#include <vector>

#include "callers/genotype/genotyper.hpp"
#include "src/engine/segment_writer.hpp"
#include "src/io/vcf/packer.hpp"
#include "src/output/realignment.hpp"

namespace plait {

/// A window that reached a limit, or any if the context realigns. One at the edge of two tiles comes from both.
struct WindowOutput {
  Interval owned;
  std::string limits;  ///< their names, between commas
  std::vector<AlignedRow> rows;
};

struct TileOutput {
  PackedVcf vcf;
  PackedVcf gvcf;
  std::vector<WindowOutput> windows;
  WorkCounts work;
  u64 bytes = 0;
};

/// Sees a window's steps, each as soon as it is done.
struct WindowWatcher {
  std::function<void(const Window&, const ScoredWindow&, const WindowDetail&)> scored;
  Genotyper::Observer genotyped;
};

/// Takes a tile from the file to its records. One thread uses it, and its memory, for tile after tile.
class TileCaller {
 public:
  /// `cores`, if given, is held while the host does the heavy part of a tile.
  explicit TileCaller(const CallContext& context, Cores* cores = nullptr);

  /// What does not fit on the device is read on the host, and then scored there too.
  TileOutput call(const Tile& tile, const WindowWatcher& watcher = {});

  /// The same, but a tile that does not fit is first halved for as long as it can be. The outputs are in order.
  std::vector<TileOutput> call_in_parts(const Tile& tile);

 private:
  /// Nothing if the device is too small.
  std::optional<TileOutput> try_on_device(const Tile& tile, const WindowWatcher& watcher);
  TileOutput call(const Tile& tile, bool read_on_device, const WindowWatcher& watcher);
  void plan_windows(const Tile& tile, const Candidates& candidates);
  void genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output);

  const CallContext* context_;
  Cores* cores_;
  Backend backend_;
  Genotyper genotyper_;
  WindowPlan plan_;
  SegmentRecords records_;
  SegmentWriter writer_;
};

}  // namespace plait
