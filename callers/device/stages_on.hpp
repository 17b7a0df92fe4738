#pragma once

#include "callers/gvcf/ref_blocks.hpp"
#include "callers/gvcf/ref_counts.hpp"
#include "callers/pairhmm/reads_at_events.hpp"
#include "callers/stages/coverage_bins.hpp"
#include "plait/detail/base/stopwatch.hpp"

namespace plait {

/// The steps of a tile on an executor, but for the way that reads get there and that windows are scored.
template <class Executor, class Base = TileSteps>
class StepsOn : public Base {
 public:
  explicit StepsOn(Executor& executor) : executor_(&executor) {}

  std::span<const FoundCandidate> find_candidates(const EvidenceRequest& request) override {
    const auto step = start("evidence");
    Executor& executor = *executor_;
    const EvidenceRequest own{executor.put(request.ploidies), executor.put(request.given),
                              executor.put(request.designs)};
    const auto seen = evidence::find_observations(executor, tile_, own);
    const std::size_t bin_count = bin_index(segments_, request.covered_samples, 0, segments_[0].origin / kBinLength);
    coverage_.bins = executor.get(coverage::count(executor, tile_, own.designs, seen, bin_count));
    const auto without_mapq = executor.get(coverage::count_without_mapq(executor, tile_));
    const auto found = executor.glance(evidence::find_candidates(executor, tile_, own, seen));
    executor.wait();
    coverage_.reads_without_mapq = without_mapq[0];
    return found;
  }

  [[nodiscard]] TileCoverage coverage() const override { return coverage_; }

  ScoredBatch score(const ScoreRequest& request) override {
    const Stopwatch watch;
    Executor& executor = *executor_;
    const auto step = start("windows");
    const slicing::Plan plan{executor.put(std::span(request.plan->windows)),
                             executor.put(std::span(request.plan->seeds)), executor.put(request.model->gap_tables()),
                             executor.put(request.model->base_costs()), request.rules.soft_clips};
    std::size_t ref_bases = 0;
    for (const Window& window : request.plan->windows) ref_bases += window.ref.length();
    const picking::Picks picks =
        picking::pick_fragments(executor, tile_, plan.windows, request.rules, executor.put(request.model->designs()));
    const slicing::Sliced sliced = slicing::slice_fragments(executor, tile_, plan, picks, ref_bases);
    executor.drop_scratch();

    ScoredBatch scored;
    const double before = watch.seconds();
    const BatchResultView result = run_device(sliced.batch, request.assembly, scored.run);
    const double after = watch.seconds();
    const sightings::Sighted sighted = sightings::sight_events(executor, tile_, plan.windows, sliced, result);
    scored.result = {executor.get(result.outcomes),
                     executor.get(result.events),
                     executor.get(result.groups),
                     executor.get(result.haplotype_events),
                     {},
                     {},
                     executor.get(result.sums)};
    scored.left_out = executor.get(picks.left_out);
    scored.first_sightings = executor.get(sighted.firsts);
    scored.sightings = executor.get(sighted.sightings);
    scored.summaries = executor.get(sliced.summaries);
    scored.costs = executor.get(sliced.costs);
    scored.cells = sighted.totals.cells;
    if (request.with_reads || sighted.totals.may_redo > 0) {
      scored.result.haplotypes = executor.get(result.haplotypes);
      scored.result.haplotype_bases = executor.get(result.haplotype_bases);
      scored.batch = transferred(sliced.batch, [&](auto array) { return executor.get(array); });
      scored.sources = executor.get(sliced.sources);
    }
    executor.wait();
    scored.batch_seconds = before + (watch.seconds() - after);
    return scored;
  }

  std::span<const Witnesses> witnesses(int segment, int sample, Range range, double contamination) override {
    const auto step = start("witnesses");
    const auto seen = executor_->glance(count_witnesses({segments_[segment], sample, range, contamination}));
    executor_->wait();
    return seen;
  }

  std::span<const ReferenceBlock> blocks(const BlockRequest& request) override {
    const auto step = start("blocks");
    const Range range = request.pieces.front().range.hull(request.pieces.back().range);
    const auto seen = count_witnesses({segments_[request.segment], 0, range, request.contamination});
    const auto found = executor_->glance(find_blocks(*executor_, seen, request));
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

  std::span<const Witnesses> count_witnesses(const witnesses::Request& request) {
    if (repeats_.empty()) repeats_ = witnesses::find_repeats(*executor_, tile_);
    return witnesses::count(*executor_, tile_, repeats_, request);
  }

  Executor* executor_;
  TileReads tile_;
  std::span<const LoadedSegment> segments_;
  std::span<const witnesses::RepeatReach> repeats_;
  TileCoverage coverage_;
};

}  // namespace plait
