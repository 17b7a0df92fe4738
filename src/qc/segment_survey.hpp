#pragma once

#include "callers/device/device.hpp"
#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/qc/plan.hpp"
#include "src/qc/tally.hpp"

namespace plait::qc {

/// What --qc finds of one sample in one segment. The steps are in this order.
class SegmentSurvey {
 public:
  SegmentSurvey() = default;
  SegmentSurvey(const Plan& plan, const model::PloidyMap& ploidies, const Segment& segment, int sample);

  /// Counts the reads on the device. `index` is the segment's in its tile.
  void count_reads(device::TileStages& stages, int index, const model::ErrorModel& model);
  /// The alternative for a segment that no record of the files is near.
  void count_nothing(RefView ref);
  /// Settles the states, by the sample's own finished gVCF records and unresolved windows.
  void apply_calls(std::span<const Variant> gvcf, std::span<const Range> unresolved);
  /// Takes each record that is written.
  void count_record(const Variant& record) { tally_.variants.count(record, sample_); }

  [[nodiscard]] int sample() const { return sample_; }
  [[nodiscard]] int contig() const { return contig_; }
  [[nodiscard]] std::span<const callable::StateRun> runs() const { return runs_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  /// There are no `depths` without reads.
  void add_depths(std::span<const callable::PieceDepth> depths);
  void count_states(callable::StateRun run, bool is_absent);
  [[nodiscard]] int max_depth(const model::SampleModel& sample) const;

  const Plan* plan_ = nullptr;
  const model::PloidyMap* ploidies_ = nullptr;
  int contig_ = 0;
  int sample_ = 0;
  std::vector<callable::SurveyPiece> pieces_;
  std::vector<int> part_of_piece_;
  std::vector<callable::StateRun> runs_;
  Tally tally_;
};

}  // namespace plait::qc
