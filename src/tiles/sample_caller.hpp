#pragma once

#include "src/threads/cores.hpp"
#include "src/tiles/window_caller.hpp"

namespace plait::tiles {

/// The tile with all that the phase of its records depends on. That is what must be loaded.
Tile with_phase_context(const Tile& tile, const CallContext& context);

/// Takes one sample of a loaded tile from its reads to phased records. Each thread has its own.
///
/// Long reads are genotyped twice. The first round gives a scaffold of heterozygous sites, which tags the reads for the
/// second. The pair-HMM runs only once.
class SampleCaller {
 public:
  /// If `cores` is not null, `score` holds a core while it computes.
  SampleCaller(const CallContext& context, const load::TileLoader& loader, threads::Cores* cores = nullptr,
               WindowObserver observer = {});

  /// Does all that needs the device. `loaded` is `tile` with its phase context, and both must outlive the call below.
  void score(const device::Device& device, const Tile& tile, const Tile& loaded, int sample, device::TileStages& stages,
             output::WorkCounts& work);

  /// The records of the segment at `index`. Sets that go on from before it have provisional names.
  SegmentRecords call_segment(int index, std::vector<output::WindowOutput>& reports, output::WorkCounts& work);

 private:
  /// Whether the device is to genotype the windows that it is scoring now. The records are the same either way.
  [[nodiscard]] bool genotypes_on(const device::Device& device, std::size_t score_bytes) const;
  /// The cells that are phased.
  [[nodiscard]] std::vector<Range> cells_of(const Segment& segment) const;
  /// The indices of a segment's windows.
  [[nodiscard]] Range windows_of(int segment) const;
  void set_purposes();
  /// Makes the scaffolds from the first round, and the tags from them.
  void tag_reads(output::WorkCounts& work);

  const CallContext* context_;
  threads::Cores* cores_;
  WindowFinder finder_;
  WindowCaller windows_;
  const Tile* tile_ = nullptr;
  int sample_ = 0;
  phase::PhaseRules rules_;
  device::WindowResults batch_;
  std::vector<calls::Purpose> purposes_;     ///< by window, in the last round
  std::vector<phase::HetGroups> scaffolds_;  ///< by segment, for long reads
  phase::HetGroups groups_;
  std::vector<i8> tags_;  ///< by slice
};

}  // namespace plait::tiles
