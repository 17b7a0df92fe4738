#pragma once

#include "callers/phase/set_joiner.hpp"
#include "src/tiles/sample_caller.hpp"
#include "src/tiles/tile_source.hpp"

namespace plait::tiles {

/// Finds where a phase set of short reads starts, if that is before a segment's cells. Such sets are rare and short, so
/// the reads before them are simply called again. That is on the CPU, since the thread may hold a GPU's queue.
class SetFinder {
 public:
  explicit SetFinder(CallContext context);

  /// For the provisional sets of one sample that `is_needed`, which takes the position of a set's name.
  std::vector<phase::Renaming> true_names(const phase::SegmentPhase& phase, int sample,
                                          const std::function<bool(int)>& is_needed);

 private:
  phase::SegmentPhase phase_over(Interval interval, int sample);

  /// Keeps the groups whose sets have their true names, so that no stretch is called again for the next segment.
  void remember(const phase::SegmentPhase& phase, int sample, std::span<const phase::Renaming> renamings);
  /// The true name of a group's set, and whether the group is flipped in it.
  [[nodiscard]] const std::pair<phase::SetName, bool>* known(int contig, int sample, int pos) const;

  std::map<std::tuple<int, int, int>, std::pair<phase::SetName, bool>> known_;  ///< by sample, contig and position
  CallContext context_;
  std::unique_ptr<device::Device> cpu_ = device::open_cpu_device();
  /// Most threads never need these, and opening the files again takes time.
  std::unique_ptr<TileSource> source_;
  std::unique_ptr<SampleCaller> caller_;
};

}  // namespace plait::tiles
