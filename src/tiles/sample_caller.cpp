#include "src/tiles/sample_caller.hpp"

#include "callers/phase/read_tagger.hpp"
#include "plait/detail/base/stopwatch.hpp"

namespace plait::tiles {
namespace {

using calls::Purpose;

/// `range` must not start before the last of `ranges`.
void append_merged(Range range, std::vector<Range>& ranges) {
  if (ranges.empty() || ranges.back().end < range.begin) ranges.push_back(range);
  ranges.back().end = std::max(ranges.back().end, range.end);
}

void count_batch(const pairhmm::ScoredBatch& batch, output::WorkCounts& work) {
  work[output::Stage::kWindows] += batch.slicing_seconds;
  work[output::Stage::kAssemble] += batch.assembly_seconds;
  work[output::Stage::kLikelihoods] += batch.pair_hmm_seconds;
  work[output::Stage::kGenotype] += batch.calling_seconds;
  work[output::Count::kHaplotypes] += batch.haplotypes;
  work[output::Count::kCells] += batch.cells;
}

}  // namespace

Tile with_phase_context(const Tile& tile, const CallContext& context) {
  const phase::PhaseRules rules = phase::PhaseRules::of(context.reads->platforms());
  if (!context.genotyper.phasing && !rules.has_long_reads) return tile;
  Tile wider{{}, tile.bytes};
  for (const Segment& segment : tile.segments) {
    Segment& own = wider.segments.emplace_back(Segment{segment.contig, {}, segment.counted_from, segment.range()});
    const Range contig{0, context.reads->contigs()[segment.contig].length};
    for (const Range wanted : segment.wanted)
      append_merged(rules.cells_for(wanted).padded(rules.reach).within(contig), own.wanted);
  }
  return wider;
}

SampleCaller::SampleCaller(const CallContext& context, const load::TileLoader& loader, threads::Cores* cores,
                           WindowObserver observer)
    : context_(&context),
      cores_(cores),
      finder_(context, loader),
      windows_(context, loader, finder_, std::move(observer)) {}

void SampleCaller::score(const device::Device& device, const Tile& tile, const Tile& loaded, int sample,
                         device::TileStages& stages, output::WorkCounts& work) {
  tile_ = &tile;
  sample_ = sample;
  rules_ = context_->phase_rules(sample);
  batch_ = {};
  scaffolds_.assign(rules_.has_long_reads ? tile.segments.size() : 0, {});
  Stopwatch watch;
  finder_.find_candidates(loaded, sample, stages, work);
  work[output::Stage::kEvidence] += watch.lap();
  const WindowPlan& plan = finder_.cut_windows(loaded);
  set_purposes();
  work[output::Stage::kWindows] += watch.lap();
  if (plan.windows.empty()) return;
  std::span<calls::WindowRequest> requests;
  const auto set_last_round = [&] {
    for (std::size_t index = 0; index < requests.size(); ++index) requests[index].purpose = purposes_[index];
  };
  const auto calls = [&](std::size_t score_bytes) -> std::optional<calls::CallRequest> {
    if (!genotypes_on(device, score_bytes)) return {};
    requests = finder_.genotype_requests(loaded);
    for (calls::WindowRequest& request : requests) request.purpose = Purpose::kHetGroups;
    if (!rules_.has_long_reads) set_last_round();
    return windows_.request_for(requests, sample);
  };
  batch_ = stages.score({&plan, context_->model, context_->rules, context_->assembly_of(sample), context_->realigns,
                         sample, calls, rules_.has_long_reads});
  count_batch(batch_.scored, work);
  if (!rules_.has_long_reads) return;

  watch.lap();
  tag_reads(work);
  set_last_round();
  if (!requests.empty()) stages.call_with_tags(windows_.request_for(requests, sample), tags_, batch_);
  batch_.scored.tags = tags_;
  work[output::Stage::kGenotype] += watch.lap();
}

bool SampleCaller::genotypes_on(const device::Device& device, std::size_t score_bytes) const {
  /// More would hold up the GPU's queue while they are copied, and fill the host's memory.
  constexpr std::size_t kMostScoreBytes = std::size_t{24} << 20;
  /// Reading the files and feeding the GPU take about this many cores.
  constexpr int kCoresForFeeding = 4;
  // Realigned reads and MNPs need what only the host's genotyper keeps.
  if (context_->realigns || context_->genotyper.max_mnp_distance > 0) return false;
  if (context_->genotyper_place != options::GenotyperChoice::kAuto)
    return context_->genotyper_place == options::GenotyperChoice::kDevice;
  if (!device.is_gpu()) return false;
  // The GPU is the bottleneck, unless the host is short of cores. Long reads would send their scores down twice.
  return rules_.has_long_reads || cores_ == nullptr || cores_->free() <= kCoresForFeeding ||
         score_bytes > kMostScoreBytes;
}

std::vector<Range> SampleCaller::cells_of(const Segment& segment) const {
  std::vector<Range> cells;
  for (const Range wanted : segment.wanted) append_merged(rules_.cells_for(wanted), cells);
  return cells;
}

Range SampleCaller::windows_of(int segment) const {
  const std::vector<Window>& windows = finder_.plan().windows;
  const auto own = std::ranges::equal_range(windows, segment, {}, &Window::segment);
  return {static_cast<int>(own.begin() - windows.begin()), static_cast<int>(own.end() - windows.begin())};
}

void SampleCaller::set_purposes() {
  purposes_.clear();
  for (int index = 0; index < size_of(tile_->segments); ++index) {
    const Segment& segment = tile_->segments[index];
    const Segment cells{segment.contig, cells_of(segment)};
    const Range own = windows_of(index);
    for (const Window& window : std::span(finder_.plan().windows).subspan(own.begin, own.length())) {
      // With long reads the context is in the scaffold.
      const bool is_phased = context_->genotyper.phasing &&
                             (!rules_.has_long_reads || cells.wants({window.owned.begin, window.owned.begin + 1}));
      Purpose purpose = is_phased ? Purpose::kHetGroups : Purpose::kNothing;
      if (segment.wants({window.owned.begin, window.owned.end + kMaxIndelLength})) purpose = Purpose::kRecords;
      purposes_.push_back(purpose);
    }
  }
}

void SampleCaller::tag_reads(output::WorkCounts& work) {
  const threads::Busy busy(cores_);
  tags_.assign(batch_.scored.summaries.size(), 0);
  for (int index = 0; index < size_of(tile_->segments); ++index) {
    const Range own = windows_of(index);
    for (int window = own.begin; window < own.end; ++window)
      windows_.call(tile_->segments[index], sample_, batch_, window, Purpose::kHetGroups,
                    {nullptr, &scaffolds_[index], nullptr, &work});
    phase::ReadTagger tagger(scaffolds_[index], rules_);
    for (int window = own.begin; window < own.end; ++window) {
      const Extent slices = batch_.scored.result.groups[window].reads;
      if (purposes_[window] != Purpose::kNothing)
        tagger.tag(finder_.plan().windows[window].owned.begin, slices.of(batch_.scored.summaries), slices.of(tags_));
    }
  }
}

SegmentRecords SampleCaller::call_segment(int index, std::vector<output::WindowOutput>& reports,
                                          output::WorkCounts& work) {
  const Stopwatch watch;
  const Segment& segment = tile_->segments[index];
  SegmentRecords records;
  groups_.clear();
  const Range own = windows_of(index);
  records.vcf.reserve(own.length());
  for (int window = own.begin; window < own.end; ++window)
    windows_.call(segment, sample_, batch_, window, purposes_[window], {&records, &groups_, &reports, &work});
  if (rules_.has_long_reads) {
    const long_reads::LongIndelZones zones = finder_.long_indel_zones(index);
    long_reads::reject_calls(zones, records.vcf);
    long_reads::reject_calls(zones, records.gvcf);
    records.unresolved.insert(records.unresolved.end(), zones.unresolved.begin(), zones.unresolved.end());
    long_reads::merge_ranges(records.unresolved);
  }
  records.phases.emplace_back().contig = segment.contig;
  if (context_->genotyper.phasing) {
    phase::SegmentPhaser phaser(rules_.has_long_reads ? scaffolds_[index] : groups_, groups_, rules_,
                                cells_of(segment));
    phaser.apply(records.vcf);
    phaser.apply(records.gvcf);
    records.phases[0] = phaser.take(segment, context_->output.keeps_read_sides);
  }
  work[output::Stage::kGenotype] += watch.seconds();
  return records;
}

}  // namespace plait::tiles
