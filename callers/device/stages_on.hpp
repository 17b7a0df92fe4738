#pragma once

#include <map>

#include "callers/bam/deflate.hpp"
#include "callers/bam/record_groups.hpp"
#include "callers/callable/survey_steps.hpp"
#include "callers/calls/window_call.hpp"
#include "callers/device/device.hpp"
#include "callers/fractions/allele_pileup.hpp"
#include "callers/gvcf/ref_blocks.hpp"
#include "callers/gvcf/ref_counts.hpp"
#include "callers/pairhmm/reads_at_events.hpp"
#include "callers/stages/coverage_bins.hpp"
#include "callers/stages/sample_reads.hpp"
#include "graph/batch.hpp"
#include "plait/detail/base/stopwatch.hpp"

namespace plait::device {

/// The stages of a tile on any executor. A device schedules assembly, the pair-HMM and genotyping itself.
template <StepExecutor Executor>
class StagesOn : public TileStages {
 public:
  explicit StagesOn(Executor& executor) : executor_(&executor) {}

  std::span<const u8> take_bytes(std::size_t most, const ByteSource& source) override {
    const auto stage = start("load");
    return executor_->fill_scratch(most, source);
  }

  bool read_bam(const bam::BamRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                reads::ReadCounts& counts) override {
    const auto stage = executor_->named("load");
    const Bases tile_ref = upload(ref);
    return take_records(bam::inflate_records(*executor_, request), tile_ref, segments, counts);
  }

  bool read_cram(const cram::CramRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                 reads::ReadCounts& counts) override {
    const auto stage = start("load");
    const Bases tile_ref = upload(ref);
    return take_records(rebuild_records(request), tile_ref, segments, counts);
  }

  void take_reads(const reads::TileReads& reads) override {
    const auto stage = start("load");
    tile_ = {upload(reads.segments),
             upload(reads.ref),
             upload(reads.heads),
             upload(std::span(reads.cigars, reads.cigar_count)).data(),
             upload(std::span(reads.bases, reads.base_count)).data(),
             upload(std::span(reads.quals, reads.base_count)).data(),
             reads.reach_from_pos,
             upload(reads.dropped),
             upload(reads.breaks)};
    tile_.has_long_reads = reads.has_long_reads;
    segments_ = reads.segments;
  }

  void choose_sample(int sample, int samples, std::span<reads::LoadedSegment> segments) override {
    const auto stage = start("samples");
    if (sample_starts_.empty()) {
      by_sample_ = stages::group_by_sample(*executor_, tile_, samples);
      sample_starts_ = download(by_sample_.starts);
      repeats_ = gvcf::find_repeats(*executor_, tile_);
      executor_->set_mark();
    }
    executor_->rewind();
    const std::span<const u32> starts = sample_starts_.subspan(sample * segments.size(), segments.size() + 1);
    for (std::size_t index = 0; index < segments.size(); ++index)
      segments[index].reads = {starts[index] - starts[0], starts[index + 1] - starts[index]};
    const Extent own{starts[0], starts.back() - starts[0]};
    tile_.heads = own.of(by_sample_.heads);
    tile_.segments = upload(segments);
    tile_.sample = sample;
    loaded_as_ = own.of(by_sample_.loaded_as);
  }

  stages::TileEvidence find_candidates(const stages::EvidenceRequest& request) override {
    const auto stage = start("evidence");
    Executor& executor = *executor_;
    errors_[tile_.sample] = request.errors;
    const stages::EvidenceRequest uploaded{upload(request.ploidies), upload(request.forced), upload(request.designs),
                                           request.wants_bins, upload_errors()};
    const auto observations = stages::find_observations(executor, tile_, uploaded);
    const std::size_t bin_count = request.wants_bins ? stages::bin_count(segments_) : 0;
    const auto bins = download(stages::count_coverage_bins(executor, tile_, uploaded.designs, observations, bin_count));
    const auto without_mapq = download(stages::count_without_mapq(executor, tile_));
    const auto breaks = download(tile_.breaks);
    const auto break_depths = download(stages::count_at_breaks(executor, tile_));
    const auto candidates = fetch(stages::select_candidates(executor, tile_, uploaded, observations));
    return {candidates, bins, without_mapq[0], breaks, break_depths};
  }

  WindowResults score(const ScoreRequest& request) override {
    const auto stage = start("windows");
    Executor& executor = *executor_;
    Stopwatch watch;
    const stages::SlicePlan plan{upload(std::span(request.plan->windows)),
                                 upload(std::span(request.plan->seeds)),
                                 upload(request.model->gaps_of(request.sample)),
                                 upload(request.model->base_costs()),
                                 request.rules.soft_clips,
                                 request.model->libraries_of(request.sample).begin,
                                 upload(request.model->long_reads_of(request.sample))};
    std::size_t ref_bases = 0;
    for (const Window& window : request.plan->windows) ref_bases += window.ref.length();
    const stages::Selection selection =
        stages::select_fragments(executor, tile_, plan.windows, request.rules, upload(request.model->designs()));
    const stages::SlicedBatch sliced = stages::slice_fragments(executor, tile_, plan, selection, ref_bases);
    pairhmm::ScoredBatch scored;
    scored.slicing_seconds = watch.lap();
    const BatchResultOf<Span> result = assemble(sliced.batch, request.assembly);
    scored.assembly_seconds = watch.lap();
    const pairhmm::ReadsAtEvents at_events =
        pairhmm::find_reads_at_events(executor, tile_, plan.windows, sliced, result.view());
    scored.slicing_seconds += watch.lap();
    run_pair_hmm(result.pairs(sliced.batch), result.sums);
    scored.haplotypes = result.haplotype_events.size();
    scored.cells = at_events.totals.cells;
    scored.left_out = download(selection.left_out);
    scored.result.outcomes = download(result.outcomes);
    scored.result.events = download(result.events);
    scored.pair_hmm_seconds = watch.lap();
    const std::optional<calls::CallRequest> calls =
        request.calls ? request.calls(result.sums.size_bytes() + at_events.at_events.size_bytes()) : std::nullopt;
    scored.calling_seconds = watch.lap();
    executor.wait();
    scored.pair_hmm_seconds += watch.lap();

    scored_ = {plan,
               sliced,
               {result.view(), at_events.firsts, at_events.at_events, sliced.summaries, sliced.costs},
               at_events.totals.most_pairs,
               request.with_reads};
    calls::CalledBatch called;
    if (calls) called = call(*calls);
    scored.calling_seconds += watch.lap();
    if (!called.has_all()) {
      download_scores(scored);
    } else if (request.with_names) {
      scored.result.groups = download(result.groups);
      scored.summaries = download(sliced.summaries);
      executor.wait();
    }
    scored.slicing_seconds += watch.lap();
    return {scored, called};
  }

  void call_with_tags(const calls::CallRequest& request, std::span<const i8> tags, WindowResults& results) override {
    const bool has_scores = !results.called.has_all();
    scored_.scores.tags = upload(tags);
    results.called = call(request);
    if (!has_scores && !results.called.has_all()) download_scores(results.scored);
  }

  std::span<const RefConfidenceCounts> ref_counts(const gvcf::RefCountRequest& request) override {
    const auto stage = start("reference confidence");
    return fetch(count_positions(request));
  }

  std::span<const gvcf::RefBlock> ref_blocks(const gvcf::RefBlockRequest& request) override {
    const auto stage = start("reference blocks");
    const Range range = request.spans.front().range.hull(request.spans.back().range);
    const auto counts = count_positions({request.segment, range, request.contamination});
    const std::span<const gvcf::RefBlock> blocks = download(gvcf::find_ref_blocks(*executor_, counts, request));
    executor_->wait();
    return blocks;
  }

  callable::Survey survey(const callable::SurveyRequest& request) override {
    const auto stage = start("survey");
    Executor& executor = *executor_;
    const Range range = request.pieces.front().range.hull(request.pieces.back().range);
    const auto counts = count_positions({request.segment, range, request.contamination});
    const callable::Survey found =
        callable::survey_segment(executor, tile_, segments_[request.segment], counts, request);
    return {executor.download_scratch(found.depths), executor.download_scratch(found.runs),
            executor.download_scratch(found.histogram), fetch(found.libraries)};
  }

  std::span<const fractions::SeenAllele> find_seen_alleles(
      std::span<const fractions::SegmentSearch> searches) override {
    const auto stage = start("low fractions");
    return fetch(fractions::find_seen_alleles(*executor_, tile_, executor_->upload_scratch(searches)));
  }

  std::span<const fractions::AlleleCounts> count_seen_alleles(const fractions::CountRequest& request) override {
    const auto stage = start("low fractions");
    return fetch(fractions::count_seen_alleles(*executor_, tile_,
                                               {executor_->upload_scratch(request.alleles),
                                                executor_->upload_scratch(request.designs), request.merge_duplicates}));
  }

  std::optional<std::span<const bam::GroupStart>> group_records(const bam::BamRequest& request,
                                                                int window_shift) override {
    const auto stage = executor_->named("index");
    const auto starts = bam::group_records(*executor_, request, window_shift);
    return starts ? std::optional(fetch(*starts)) : std::nullopt;
  }

  bam::DeflatedBlocks deflate(std::span<const u8> text, u32 block_bytes) override {
    const auto stage = start("deflate");
    const bam::DeflatedBlocks deflated = bam::deflate_blocks(*executor_, text, block_bytes);
    return {executor_->download_scratch(deflated.blocks), fetch(deflated.bytes)};
  }

  BatchResultView assemble_and_score(const WindowBatchView& batch, const AssemblySettings& settings) override {
    const WindowBatchView uploaded = transferred(batch, [&](auto array) { return upload(array); });
    const BatchResultOf<Span> result = assemble(uploaded, settings);
    run_pair_hmm(result.pairs(uploaded), result.sums);
    const BatchResultView downloaded = download_result(result.view(), true);
    executor_->wait();
    return downloaded;
  }

  double time_pair_hmm(const PairBatchView& pairs, std::span<float> sums) override {
    const PairBatchView uploaded{upload(pairs.reads),
                                 transferred(pairs.columns, [&](auto array) { return upload(array); }),
                                 upload(pairs.groups), upload(pairs.haplotypes), upload(pairs.haplotype_bases)};
    const std::span<float> computed = executor_->template keep<float>(sums.size());
    executor_->wait();
    const Stopwatch watch;
    run_pair_hmm(uploaded, computed);
    executor_->wait();
    const double seconds = watch.seconds();
    std::ranges::copy(fetch(computed), sums.begin());
    return seconds;
  }

 private:
  /// What `score` leaves in the executor's memory.
  struct Scored {
    stages::SlicePlan plan;
    stages::SlicedBatch sliced;
    pairhmm::BatchScores scores;
    int most_pairs = 0;  ///< of reads and haplotypes in any window
    bool with_reads = false;
  };

  /// All arrays of these three are in the executor's memory. The assemblies, one for each window, are scratch.
  virtual const graph::Assembly* assemble_windows(const WindowBatchView& batch, const AssemblySettings& settings) = 0;
  virtual void run_pair_hmm(const PairBatchView& pairs, std::span<float> sums) = 0;
  virtual void call_windows(const calls::CallJob& job) = 0;
  /// Calls cram::rebuild_records, which a GPU compiles on its own.
  virtual std::optional<bam::FoundRecords> rebuild_records(const cram::CramRequest& request) = 0;

  auto start(const char* stage) {
    executor_->drop_scratch();
    return executor_->named(stage);
  }

  auto upload(auto array) { return executor_->upload(array); }
  auto download(auto array) { return executor_->download(array); }

  /// Downloads a scratch array, and waits for it and for all earlier downloads.
  auto fetch(auto array) {
    const auto downloaded = executor_->download_scratch(array);
    executor_->wait();
    return downloaded;
  }

  bool take_records(const std::optional<bam::FoundRecords>& records, Bases tile_ref,
                    std::span<reads::LoadedSegment> segments, reads::ReadCounts& counts) {
    const std::optional<reads::TileReads> reads =
        records ? bam::read_records(*executor_, *records, tile_ref, segments, counts) : std::nullopt;
    tile_ = reads.value_or(reads::TileReads());
    segments_ = segments;
    return reads.has_value();
  }

  BatchResultOf<Span> assemble(const WindowBatchView& batch, const AssemblySettings& settings) {
    const auto stage = start("assemble");
    const BatchResultOf<Span> result = graph::pack_assemblies(*executor_, batch, assemble_windows(batch, settings));
    executor_->drop_scratch();
    return result;
  }

  calls::CalledBatch call(calls::CallRequest request) {
    const stages::SlicePlan& plan = scored_.plan;
    const WindowBatchView& batch = scored_.sliced.batch;
    const pairhmm::BatchScores& scores = scored_.scores;
    const auto stage = start("genotype");
    Executor& executor = *executor_;
    request.windows = executor.upload_scratch(request.windows);
    request.rates.gaps = plan.gap_tables;
    const std::span<calls::CalledWindow> called =
        executor.zero(executor.template keep<calls::CalledWindow>(plan.windows.size()));
    const std::span<std::byte> records =
        executor.template keep<std::byte>(calls::record_room(scores.result.events.size(), batch.slices.size()));
    u32& record_bytes = *executor.zero(executor.template scratch<u32>(1)).data();
    call_windows({request, plan.windows, scores, batch.windows, batch.ref, calls::workspace_bytes(scored_.most_pairs),
                  called.data(), records, &record_bytes});
    const std::span<const calls::CalledWindow> windows = download(called);
    const std::size_t used = std::min<std::size_t>(value_of(executor, record_bytes), records.size());
    const calls::CalledBatch downloaded{windows, download(records.first(used))};
    executor.wait();
    return downloaded;
  }

  /// Gives `scored` what the host needs to genotype windows.
  void download_scores(pairhmm::ScoredBatch& scored) {
    const pairhmm::BatchScores& scores = scored_.scores;
    const stages::SlicedBatch& sliced = scored_.sliced;
    const bool with_reads = scored_.with_reads || pairhmm::may_need_fp64(*executor_, sliced, scores.result);
    static_cast<pairhmm::BatchScores&>(scored) = {download_result(scores.result, with_reads),
                                                  download(scores.first_at_events), download(scores.at_events),
                                                  download(scores.summaries), download(scores.costs)};
    if (with_reads) {
      scored.batch = transferred(sliced.batch, [&](auto array) { return download(array); });
      stages::number_as_loaded(*executor_, loaded_as_, sliced.sources);
      scored.sources = download(sliced.sources);
    }
    executor_->wait();
  }

  BatchResultView download_result(const BatchResultView& result, bool with_bases) {
    return {download(result.outcomes),
            download(result.events),
            download(result.groups),
            download(result.haplotype_events),
            download(with_bases ? result.haplotypes : std::span<const Extent>()),
            download(with_bases ? result.haplotype_bases : Bases()),
            download(result.sums)};
  }

  std::span<const RefConfidenceCounts> count_positions(const gvcf::RefCountRequest& request) {
    if (repeats_.empty()) repeats_ = gvcf::find_repeats(*executor_, tile_);
    return gvcf::count_ref_positions(*executor_, tile_, repeats_, segments_[request.segment], request, upload_errors());
  }

  /// The chosen sample's, in scratch memory. Short reads need none.
  stages::LibraryErrors upload_errors() {
    const stages::LibraryErrors& own = errors_[tile_.sample];
    if (own.long_reads.empty()) return {};
    return {executor_->upload_scratch(own.gaps), executor_->upload_scratch(own.long_reads), own.first_library};
  }

  Executor* executor_;
  reads::TileReads tile_;                           ///< in the executor's memory
  std::span<const reads::LoadedSegment> segments_;  ///< the host's copy of the tile's
  std::span<const gvcf::RepeatReach> repeats_;
  std::map<int, stages::LibraryErrors> errors_;  ///< by sample, in the host's memory, from its search for candidates
  Scored scored_;
  stages::ReadsBySample by_sample_;
  std::span<const u32> sample_starts_;  ///< the host's copy
  std::span<const u32> loaded_as_;      ///< the chosen sample's part; empty if none was chosen
};

}  // namespace plait::device
