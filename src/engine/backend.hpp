#pragma once
// Everything that touches reads. They stay in here: the scheduler sees candidates and scored windows.

#include <optional>
#include <vector>

#include "callers/device/host_steps.hpp"
#include "callers/model/copy_number.hpp"
#include "callers/model/ploidy_map.hpp"
#include "callers/records/forced_sites.hpp"
#include "callers/stages/candidates.hpp"
#include "plait/detail/exec/arena.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/load/bgzf_loader.hpp"
#include "src/load/read_loader.hpp"
#include "src/output/work_counts.hpp"

namespace plait {

/// What all back ends of a run share.
struct BackendContext {
  const ReadFiles* reads = nullptr;
  const Reference* reference = nullptr;
  Device* device = nullptr;
  const ErrorModel* model = nullptr;
  const PloidyMap* ploidies = nullptr;
  std::span<const ForcedSite> forced;
  ReadRules rules;
  AssemblySettings assembly;
  bool reads_on_device = false;  ///< only for files that have blocks
  bool realigns = false;         ///< whether windows are reported with their reads; only if the host reads them
};

/// More of a scored window. Its reads are there only if the host read them.
struct WindowDetail {
  WindowInput input;
  std::span<const SliceSource> sources;  ///< for `input.slices`
  const ReadSet* reads = nullptr;        ///< the whole tile's
  AssemblyStatus status;
  LeftOut left_out;
  bool has_unexplained_reads = false;  ///< many fit none of its haplotypes
};

/// One thread uses it, for tile after tile.
class Backend {
 public:
  explicit Backend(const BackendContext& context);

  /// Starts a tile, which must outlive its calls. What the device's reader does not take is loaded by the host.
  void load(const Tile& tile, bool on_device, WorkCounts& work);

  void let_cpu_help(bool helps) { host_->let_cpu_help(helps); }

  /// Valid until the next tile.
  const Candidates& evidence(WorkCounts& work);

  /// What the depth around a window says of each sample; empty if no sample's depth is even. Valid until the next call.
  std::span<const CopyNumberEvidence> copies(const Window& window);

  /// Assembles and scores the windows of the tile.
  void score(const WindowPlan& plan, WorkCounts& work);

  /// The outcome of `plan.windows[index]`. Valid until the next call.
  ScoredWindow scored(const Window& window, int index, WorkCounts& work);

  /// Of the window that `scored` gave last.
  [[nodiscard]] WindowDetail detail(const Window& window, int index) const;

  /// What a sample's reads say for the reference along `range`, which lies within the contig and kReadHalo of the
  /// segment. Valid until the next call.
  std::span<const RefConfidenceCounts> ref_counts(int segment, int sample, Range range);

  /// As TileStages::blocks, for pieces within the segment.
  std::span<const RefBlock> blocks(int segment, std::span<const RefBlockSpan> pieces, const GqBands& bands,
                                   bool each_base);

  /// The reference along such a range. Valid until the next call.
  Bases reference(int segment, Range range);

  /// Lets other threads have the device's memory. No more `witnesses` or `blocks` may be asked for.
  void drop_reads() { lent_.reset(); }

 private:
  [[nodiscard]] RefView ref_of(int segment) const {
    return {segments_[segment].ref.of(ref_), segments_[segment].origin};
  }
  [[nodiscard]] bool has_unexplained_reads(const Window& window, const PairGroup& group) const;
  void load_reference();
  bool load_on_device(WorkCounts& work);
  void load_on_host(WorkCounts& work);

  const BackendContext* context_;
  Reference reference_;
  ReadLoader loader_;
  std::optional<BgzfLoader> blocks_;
  const Tile* tile_ = nullptr;
  std::vector<LoadedSegment> segments_;
  Buffer<u8> ref_;
  Buffer<u8> unread_ref_;  ///< of a segment without reads
  ReadSet reads_;
  Arena results_;
  std::unique_ptr<HostSteps> host_;
  std::unique_ptr<TileStages> lent_;
  TileStages* steps_ = nullptr;  ///< one of those two
  Candidates candidates_;
  std::span<const CoverageBin> bins_;
  std::vector<CopyNumberEvidence> copies_;
  ScoredBatch scored_;
  Buffer<double> floors_;
  Buffer<double> likelihoods_;
  std::vector<RefConfidenceCounts> no_counts_;
  std::vector<RefBlock> empty_blocks_;
};

}  // namespace plait
