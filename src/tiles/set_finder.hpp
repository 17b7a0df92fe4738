#pragma once

#include "callers/phase/set_joiner.hpp"
#include "src/tiles/sample_caller.hpp"
#include "src/tiles/tile_source.hpp"

namespace plait::tiles {

/// Finds where a phase set of short reads starts, if that is before a segment's cells. Such sets are rare and short, so
/// the reads before them are simply called again. That is on the CPU, since the thread may hold a GPU's queue.
class SetFinder {
 public:
  explicit SetFinder(const CallContext& context);

  /// For the provisional sets of one sample that `is_needed`, which takes the position of a set's name.
  std::vector<phase::Renaming> true_names(const phase::SegmentPhase& phase, int sample,
                                          const std::function<bool(int)>& is_needed);

 private:
  phase::SegmentPhase phase_over(Interval interval, int sample);

  CallContext context_;
  std::unique_ptr<device::Device> cpu_ = device::open_cpu_device();
  /// Most threads never need these, and opening the files again takes time.
  std::unique_ptr<TileSource> source_;
  std::unique_ptr<SampleCaller> caller_;
};

}  // namespace plait::tiles
