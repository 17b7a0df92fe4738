#pragma once

#include "callers/gvcf/ref_blocks.hpp"
#include "callers/gvcf/ref_counts.hpp"
#include "callers/pairhmm/reads_at_events.hpp"
#include "callers/stages/coverage_bins.hpp"
#include "plait/detail/base/stopwatch.hpp"

namespace plait {

/// The steps of a tile on an executor, but for the way that reads get there and that windows are scored.
template <class Executor, class Base = TileStages>
class StagesOn : public Base {
 public:
  explicit StagesOn(Executor& executor) : executor_(&executor) {}

  std::span<const FoundCandidate> find_candidates(const EvidenceRequest& request) override {
    const auto step = start("evidence");
    Executor& executor = *executor_;
    const EvidenceRequest own{executor.upload(request.ploidies), executor.upload(request.forced),
                              executor.upload(request.designs)};
    const auto seen = find_observations(executor, tile_, own);
    const std::size_t bin_count = bin_index(segments_, request.covered_samples, 0, segments_[0].origin / kBinLength);
    coverage_.bins = executor.download(count_coverage_bins(executor, tile_, own.designs, seen, bin_count));
    const auto without_mapq = executor.download(count_without_mapq(executor, tile_));
    const auto found = executor.download_scratch(select_candidates(executor, tile_, own, seen));
    executor.wait();
    coverage_.reads_without_mapq = without_mapq[0];
    return found;
  }

  [[nodiscard]] TileCoverage coverage() const override { return coverage_; }

  ScoredBatch score(const ScoreRequest& request) override {
    const Stopwatch watch;
    Executor& executor = *executor_;
    const auto step = start("windows");
    const SlicePlan plan{executor.upload(std::span(request.plan->windows)),
                         executor.upload(std::span(request.plan->seeds)), executor.upload(request.model->gap_tables()),
                         executor.upload(request.model->base_costs()), request.rules.soft_clips};
    std::size_t ref_bases = 0;
    for (const Window& window : request.plan->windows) ref_bases += window.ref.length();
    const Selection selection =
        select_fragments(executor, tile_, plan.windows, request.rules, executor.upload(request.model->designs()));
    const SlicedBatch sliced = slice_fragments(executor, tile_, plan, selection, ref_bases);
    executor.drop_scratch();

    ScoredBatch scored;
    const double before = watch.seconds();
    const BatchResultView result = run_device(sliced.batch, request.assembly, scored.run);
    const double after = watch.seconds();
    const ReadsAtEvents at_events = find_reads_at_events(executor, tile_, plan.windows, sliced, result);
    scored.result = {executor.download(result.outcomes),
                     executor.download(result.events),
                     executor.download(result.groups),
                     executor.download(result.haplotype_events),
                     {},
                     {},
                     executor.download(result.sums)};
    scored.left_out = executor.download(selection.left_out);
    scored.first_reads_at_events = executor.download(at_events.firsts);
    scored.at_events = executor.download(at_events.at_events);
    scored.summaries = executor.download(sliced.summaries);
    scored.costs = executor.download(sliced.costs);
    scored.cells = at_events.totals.cells;
    if (request.with_reads || at_events.totals.may_redo > 0) {
      scored.result.haplotypes = executor.download(result.haplotypes);
      scored.result.haplotype_bases = executor.download(result.haplotype_bases);
      scored.batch = transferred(sliced.batch, [&](auto array) { return executor.download(array); });
      scored.sources = executor.download(sliced.sources);
    }
    executor.wait();
    scored.batch_seconds = before + (watch.seconds() - after);
    return scored;
  }

  std::span<const RefConfidenceCounts> ref_counts(int segment, int sample, Range range, double contamination) override {
    const auto step = start("ref counts");
    const auto seen =
        executor_->download_scratch(count_ref_confidence({segments_[segment], sample, range, contamination}));
    executor_->wait();
    return seen;
  }

  std::span<const RefBlock> blocks(const RefBlockRequest& request) override {
    const auto step = start("blocks");
    const Range range = request.pieces.front().range.hull(request.pieces.back().range);
    const auto seen = count_ref_confidence({segments_[request.segment], 0, range, request.contamination});
    const auto found = executor_->download_scratch(find_ref_blocks(*executor_, seen, request));
    executor_->wait();
    return found;
  }

 protected:
  /// `segments` are the host's, and the rest the executor's.
  void adopt(const TileReads& tile, std::span<const LoadedSegment> segments) {
    tile_ = tile;
    segments_ = segments;
    repeats_ = {};
    coverage_ = {};
  }

  auto start(const char* name) {
    executor_->drop_scratch();
    return executor_->named(name);
  }

 private:
  /// The batch and the result are in the executor's memory.
  virtual BatchResultView run_device(const WindowBatchView& batch, const AssemblySettings& settings,
                                     DeviceRun& run) = 0;

  std::span<const RefConfidenceCounts> count_ref_confidence(const RefCountRequest& request) {
    if (repeats_.empty()) repeats_ = find_repeats(*executor_, tile_);
    return count_ref_positions(*executor_, tile_, repeats_, request);
  }

  Executor* executor_;
  TileReads tile_;
  std::span<const LoadedSegment> segments_;
  std::span<const RepeatReach> repeats_;
  TileCoverage coverage_;
};

}  // namespace plait
