#pragma once
// Everything that touches reads. They stay in here: the scheduler sees candidates and scored windows.

#include <vector>

#include "plait/detail/device.hpp"
#include "src/backend/batch_builder.hpp"
#include "src/backend/evidence.hpp"
#include "src/backend/witness_counter.hpp"
#include "src/backend/work_counts.hpp"
#include "src/io/read_loader.hpp"
#include "src/io/reference.hpp"

namespace plait {

/// A scored window with its reads.
struct WindowDetail {
  WindowInput input;
  std::span<const SliceSource> sources;  ///< for `input.slices`
  const ReadSet* reads = nullptr;        ///< the whole tile's
  AssemblyStatus status;
  LeftOut left_out;
};

/// Loads and counts on the host, and assembles and scores on `device`. One thread uses it, for tile after tile.
class Backend {
 public:
  Backend(const ReadFiles& files, const Reference& reference, Device& device, const ErrorModel& model,
          const ReadRules& rules, const PloidyMap& ploidies, bool keeps_names);

  void load(const Tile& tile, WorkCounts& work);

  /// The candidates of one segment of the loaded tile. Valid until the next call.
  /// `given` are sorted events within kReadHalo of it.
  std::span<const Candidate> evidence(int segment, std::span<const Event> given);

  /// What a sample's reads say for the reference along `range`, which lies within the contig and kReadHalo of the
  /// segment. Valid until the next call.
  std::span<const Witnesses> witnesses(int segment, int sample, Range range);

  /// The reference along the same. Valid until the next call.
  Bases reference(int segment, Range range);

  /// Assembles and scores windows of the loaded tile, which are sorted by segment.
  void score(const WindowPlan& plan, const AssemblySettings& settings, WorkCounts& work);

  /// The outcome of `plan.windows[index]`. Valid until the next call.
  ScoredWindow scored(const Window& window, int index);

  /// More of the same window, for people to look at. Valid until the next tile is loaded.
  [[nodiscard]] WindowDetail detail(int index) const;

 private:
  struct LoadedSegment {
    int contig = 0;
    int origin = 0;
    Extent ref;
    Extent reads;
  };

  [[nodiscard]] RefView ref_of(int segment) const {
    return {segments_[segment].ref.of(ref_), segments_[segment].origin};
  }
  void build_batch(const WindowPlan& plan, WorkCounts& work);

  const ReadFiles* files_;
  Device* device_;
  Reference reference_;
  ReadLoader loader_;
  std::vector<LoadedSegment> segments_;
  Buffer<u8> ref_;
  ReadSet reads_;
  Buffer<u8> unread_ref_;  ///< of a segment without reads
  EvidenceCounter counter_;
  WitnessCounter witness_counter_;
  ReadPicker picker_;
  std::vector<LeftOut> left_out_;  ///< by window
  BatchBuilder builder_;
  BatchResult result_;
  Buffer<double> likelihoods_;
  std::vector<Sighting> sightings_;
};

}  // namespace plait
