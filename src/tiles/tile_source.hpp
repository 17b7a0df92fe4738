#pragma once

#include "plait/detail/exec/host_memory.hpp"
#include "src/load/tile_loader.hpp"
#include "src/output/work_counts.hpp"
#include "src/tiles/call_context.hpp"

namespace plait::tiles {

/// Brings one tile at a time from the files to a device. Each thread has its own, and reuses its memory.
class TileSource {
 public:
  explicit TileSource(const CallContext& context)
      : context_(&context), loader_(*context.reads, *context.reference, context.rules, context.realigns) {}

  /// `tile` must outlive the stages. Their results are valid until the next call.
  std::unique_ptr<device::TileStages> load(device::Device& device, const Tile& tile, output::WorkCounts& work);

  [[nodiscard]] load::TileLoader& loader() { return loader_; }

 private:
  std::unique_ptr<device::TileStages> start_stages(device::Device& device, output::WorkCounts& work);
  /// These return null if htslib must read the tile.
  std::unique_ptr<device::TileStages> read_bam_on(device::Device& device, output::WorkCounts& work);
  std::unique_ptr<device::TileStages> read_cram_on(device::Device& device, output::WorkCounts& work);

  const CallContext* context_;
  Arena results_ = host_arena();
  load::TileLoader loader_;
};

}  // namespace plait::tiles
