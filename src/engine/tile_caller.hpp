#pragma once

#include <functional>

#include "callers/genotype/genotyper.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "src/engine/segment_writer.hpp"
#include "src/engine/window_finder.hpp"

namespace plait::engine {

/// Lets `plait explain` see each window when it is scored and when it is genotyped.
struct WindowObserver {
  std::function<void(int sample, const Window&, const ScoredWindow&, const pairhmm::WindowDetail&,
                     const reads::ReadSet&)>
      scored;
  std::function<void(int sample, const ScoredWindow&, const genotype::WindowGenotypes&)> genotyped;
};

/// Calls one tile at a time, from the files to packed records. Each thread has its own, and reuses its memory.
class TileCaller {
 public:
  /// If `cores` is not null, a core is held during the CPU-heavy part of each tile.
  explicit TileCaller(const CallContext& context, threads::Cores* cores = nullptr, WindowObserver observer = {});

  /// A tile that does not fit on the device is halved, and one that cannot be halved runs on the CPU. The outputs of
  /// the parts are in order.
  std::vector<TileOutput> call(const Tile& tile);

 private:
  TileOutput call_on(device::Device& device, const Tile& tile);
  TileOutput call_cohort_on(device::Device& device, const Tile& tile);
  /// Finds one sample's windows, assembles them, and scores their reads. The device may genotype them too.
  device::WindowResults score(const device::Device& device, const Tile& tile, int sample, device::TileStages& stages,
                              output::WorkCounts& work);
  /// Whether the device is to genotype the windows that it is scoring now. The records are the same either way.
  [[nodiscard]] bool genotypes_on(const device::Device& device, std::size_t score_bytes) const;
  /// With --qc, counts one sample's reads in each segment. The tile is as it was planned.
  void survey(const Tile& tile, int sample, device::TileStages& stages, TileOutput& output);
  /// Fills `records_` from the batch's windows in one segment.
  void genotype_segment(const Segment& segment, int index, int sample, const device::WindowResults& batch,
                        TileOutput& output);
  std::unique_ptr<device::TileStages> load(device::Device& device, const Tile& tile, output::WorkCounts& work);
  std::unique_ptr<device::TileStages> start_stages(device::Device& device, output::WorkCounts& work);
  /// These return null if htslib must read the tile.
  std::unique_ptr<device::TileStages> read_bam_on(device::Device& device, output::WorkCounts& work);
  std::unique_ptr<device::TileStages> read_cram_on(device::Device& device, output::WorkCounts& work);
  /// Adds the records of the window at `index` in the batch, which the device has genotyped.
  void take_called(const Segment& segment, int sample, const Window& window, const device::WindowResults& batch,
                   int index, TileOutput& output);
  /// The same for one that it has left to the host.
  void genotype(const Segment& segment, const model::SampleRates& rates, int sample, const Window& window,
                const pairhmm::ScoredBatch& batch, int index, TileOutput& output);
  /// Notes the limits that a window reached, and returns their comma-separated names.
  std::string note_limits(const Window& window, const pairhmm::WindowDetail& detail, genotype::BudgetCuts cuts,
                          output::WorkCounts& work);

  const CallContext* context_;
  threads::Cores* cores_;
  WindowObserver observer_;
  Arena results_ = host_arena();
  load::TileLoader loader_;
  WindowFinder finder_;
  pairhmm::ScoredWindows scored_windows_;
  genotype::Genotyper genotyper_;
  SegmentRecords records_;
  SegmentWriter writer_;
};

}  // namespace plait::engine
