#pragma once
// Turns a device's results for a batch into what the genotyper needs, one window at a time.

#include "callers/stages/slicing.hpp"

namespace plait::pairhmm {

/// What a device returns for the windows of a tile.
struct ScoredBatch {
  BatchResultView result;
  std::span<const stages::LeftOut> left_out;  ///< by window
  std::span<const u64> first_at_events;       ///< by window
  std::span<const ReadAtEvent> at_events;     ///< [slice][event] in each window
  std::span<const ReadSummary> summaries;     ///< by slice
  std::span<const int> costs;                 ///< by slice
  /// These two, and the haplotypes' bases, are there only if they were asked for or a pair may need fp64.
  WindowBatchView batch;
  std::span<const stages::SliceSource> sources;
  u64 cells = 0;
  double slicing_seconds = 0;
  double assembly_seconds = 0;
  double pair_hmm_seconds = 0;
};

/// How a window's scoring went, beyond what the genotyper needs.
struct WindowDetail {
  WindowInput input;                             ///< empty unless the batch has its reads
  std::span<const stages::SliceSource> sources;  ///< for `input.slices`
  AssemblyStatus status;
  stages::LeftOut left_out;
  bool has_unexplained_reads = false;  ///< many reads fit none of the haplotypes
  u64 fp64_cells = 0;                  ///< in fp64
};

class ScoredWindows {
 public:
  /// For `window`, the one at `index` in the batch. `ref` is its segment's. The result is valid until the next call.
  std::pair<ScoredWindow, WindowDetail> take(const ScoredBatch& batch, int index, const Window& window, int contig,
                                             RefView ref);

 private:
  [[nodiscard]] bool has_unexplained_reads(const Window& window, const PairGroup& group) const;

  Buffer<double> floors_;  ///< by read: its likelihood if it comes from none of the haplotypes
  Buffer<double> likelihoods_;
};

}  // namespace plait::pairhmm
