#pragma once

#include "src/engine/call_context.hpp"
#include "src/load/tile_loader.hpp"
#include "src/output/work_counts.hpp"

namespace plait::engine {

/// Finds a tile's active windows from the evidence of its reads. Its results are valid until the next tile.
class WindowFinder {
 public:
  WindowFinder(const CallContext& context, const load::TileLoader& loader) : context_(&context), loader_(&loader) {}

  void find_candidates(const Tile& tile, device::TileStages& stages, output::WorkCounts& work);
  const WindowPlan& cut_windows(const Tile& tile);

  /// Each sample's copy-number evidence at a window; empty if none has even coverage. It is valid until the next call.
  std::span<const model::CopyNumberEvidence> copy_numbers(const Window& window, const Contig& contig);

 private:
  const CallContext* context_;
  const load::TileLoader* loader_;
  stages::Candidates candidates_;
  std::span<const model::CoverageBin> bins_;
  WindowPlan plan_;
  std::vector<model::CopyNumberEvidence> copy_numbers_;
};

}  // namespace plait::engine
