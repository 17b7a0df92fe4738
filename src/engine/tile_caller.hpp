#pragma once

#include "src/engine/segment_writer.hpp"
#include "src/tiles/set_finder.hpp"

namespace plait::engine {

using tiles::WindowObserver;

/// Calls one tile at a time, from the files to packed records. Each thread has its own, and reuses its memory.
class TileCaller {
 public:
  /// If `cores` is not null, a core is held during the CPU-heavy part of each tile.
  explicit TileCaller(const CallContext& context, threads::Cores* cores = nullptr, WindowObserver observer = {});

  /// A tile that does not fit on the device is halved, and one that cannot be halved runs on the CPU. The outputs of
  /// the parts are in order. If the context `joins_tiles`, their records are left waiting for `pack`.
  std::vector<TileOutput> call(const Tile& tile);
  /// Takes the output of any thread.
  void pack(TileOutput& output);

 private:
  TileOutput call_on(device::Device& device, const Tile& tile);
  TileOutput call_cohort_on(device::Device& device, const Tile& tile);
  /// With --qc, counts one sample's reads in each segment. The tile is as it was planned.
  void survey(const Tile& tile, int sample, device::TileStages& stages, TileOutput& output);
  /// Gives the phase sets of short reads their final names, and writes the records of the segment at `index`.
  void write(const Tile& tile, int index, device::TileStages* stages, SegmentRecords records, TileOutput& output);

  const CallContext* context_;
  threads::Cores* cores_;
  tiles::TileSource source_;
  tiles::SampleCaller caller_;
  tiles::SetFinder set_finder_;
  SegmentWriter writer_;
};

/// Applies the new names of one sample's phase sets.
void rename_sets(std::span<const phase::Renaming> renamings, int sample, SegmentRecords& records);

}  // namespace plait::engine
