#pragma once

#include "callers/long_reads/long_indels.hpp"
#include "src/load/tile_loader.hpp"
#include "src/output/work_counts.hpp"
#include "src/tiles/call_context.hpp"

namespace plait::tiles {

/// Finds one sample's active windows in a tile from the evidence of its reads. They are valid until the next call.
class WindowFinder {
 public:
  WindowFinder(const CallContext& context, const load::TileLoader& loader) : context_(&context), loader_(&loader) {}

  void find_candidates(const Tile& tile, int sample, device::TileStages& stages, output::WorkCounts& work);
  const WindowPlan& cut_windows(const Tile& tile);
  [[nodiscard]] const WindowPlan& plan() const { return plan_; }

  [[nodiscard]] long_reads::LongIndelZones long_indel_zones(int segment) const;

  /// It is empty unless the sample has even coverage, and the model allows for foreign reads.
  model::CopyNumberEvidence copy_number(const Window& window, int contig);

  /// For a device that genotypes the windows. Those with a force-called site or two ploidies are for the host.
  std::span<calls::WindowRequest> genotype_requests(const Tile& tile);

 private:
  const CallContext* context_;
  const load::TileLoader* loader_;
  int sample_ = 0;
  stages::Candidates candidates_;
  std::span<const model::CoverageBin> bins_;
  std::vector<long_reads::SeenBreak> breaks_;  ///< the sample's
  WindowPlan plan_;
  std::vector<calls::WindowRequest> requests_;
  std::optional<model::CopyNumberModel> copy_model_;
  int copy_segment_ = 0;  ///< the segment that it is for
};

}  // namespace plait::tiles
