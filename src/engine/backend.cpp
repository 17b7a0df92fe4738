#include "src/engine/backend.hpp"

#include "callers/pairhmm/likelihoods.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "plait/detail/exec/host_memory.hpp"

namespace plait {

Backend::Backend(const BackendContext& context)
    : context_(&context),
      reference_(*context.reference),
      loader_(*context.reads, context.reference->indexed_path(), context.rules),
      reads_(context.realigns),
      results_(host_memory(), 0, kMaxHostSlab),
      host_(make_host_steps(*context.device)) {
  if (context.reads_on_device) blocks_.emplace(*context.reads, context.rules);
}

void Backend::load(const Tile& tile, bool on_device, WorkCounts& work) {
  drop_reads();
  tile_ = &tile;
  scored_ = {};
  load_reference();
  if (on_device && !ref_.empty() && load_on_device(work)) {
    ++work[Count::kTilesReadOnDevice];
    return;
  }
  drop_reads();
  if (context_->reads_on_device && !ref_.empty()) ++work[Count::kTilesLeftToHost];
  load_on_host(work);
}

void Backend::load_reference() {
  segments_.clear();
  ref_.clear();
  for (const Segment& segment : tile_->segments) {
    const Contig& contig = context_->reads->contigs()[segment.contig];
    const Range range = segment.range().padded(kReferenceHalo).within({0, contig.length});
    const std::size_t first = ref_.size();
    // Looking for a read costs about as much as 100 kb of reference, and is not needed where there are clearly many.
    constexpr u64 kManyBytes = 1 << 20;
    const bool is_dense = tile_->segments.size() == 1 && tile_->bytes > kManyBytes + range.length();
    if (is_dense || loader_.may_have_reads(segment)) reference_.fetch(contig, range, grow(ref_, range.length()));
    segments_.push_back({range.begin, extent_since(ref_, first), {}});
  }
}

bool Backend::load_on_device(WorkCounts& work) {
  if (!blocks_) return false;
  blocks_->clear();
  for (int index = 0; index < size_of(segments_); ++index) {
    if (!blocks_->add(tile_->segments[index], segments_[index].ref.count > 0)) return false;
  }
  const Stopwatch waiting;
  results_.clear();
  lent_ = context_->device->lend_steps(results_);
  work[Stage::kDeviceWait] += waiting.seconds();
  work[Stage::kLoad] -= waiting.seconds();
  steps_ = lent_ ? lent_.get() : host_.get();
  return steps_->read_bam(blocks_->request(), ref_, segments_, work.reads);
}

void Backend::load_on_host(WorkCounts& work) {
  reads_.clear();
  for (int index = 0; index < size_of(segments_); ++index) {
    const u32 first = reads_.size();
    reads_.start_segment(index);
    if (segments_[index].ref.count > 0)
      loader_.load(tile_->segments[index], kReadHalo, ref_of(index), reads_, work.reads);
    segments_[index].reads = extent_since(reads_, first);
  }
  host_->take(reads_.view(segments_, ref_));
  steps_ = host_.get();
}

const Candidates& Backend::evidence(WorkCounts& work) {
  std::vector<PloidyStep> ploidies;
  std::vector<ForcedEvent> forced;
  for (int index = 0; index < size_of(segments_); ++index) {
    if (segments_[index].reads.count == 0) continue;
    const Segment& segment = tile_->segments[index];
    const RefView ref = ref_of(index);
    context_->ploidies->each_stretch(segment.contig, ref.range(), [&](Range part, std::span<const int> by_sample) {
      ploidies.push_back({segments_[index].ref.first + (part.begin - ref.origin), std::ranges::max(by_sample)});
    });
    const std::size_t first = forced.size();
    for (const ForcedSite& site :
         forced_sites_in(context_->forced, segment.contig, segment.range().padded(kReadHalo))) {
      for (const Event& event : site.events) forced.push_back({index, event});
    }
    std::ranges::sort(std::span(forced).subspan(first), std::less(), &ForcedEvent::event);
  }
  std::span<const FoundCandidate> found;
  bins_ = {};
  if (!ploidies.empty()) {
    const std::vector<SampleModel>& samples = context_->model->learnt().samples;
    const bool any_even =
        std::ranges::any_of(samples, [](const SampleModel& s) { return s.profile.coverage.median > 0; });
    found = steps_->find_candidates({ploidies, forced, context_->model->designs(), any_even ? size_of(samples) : 0});
    bins_ = steps_->coverage().bins;
    work[Count::kReadsWithoutMapq] += steps_->coverage().reads_without_mapq;
  }
  candidates_.arrange(found, size_of(segments_));
  return candidates_;
}

std::span<const CopyNumberEvidence> Backend::copies(const Window& window) {
  copies_.clear();
  const ErrorModel& model = *context_->model;
  const RefView ref = ref_of(window.segment);
  const Range bins{ref.origin / kBinLength, ((ref.range().end - 1) / kBinLength) + 1};
  const Contig& contig = context_->reads->contigs()[tile_->segments[window.segment].contig];
  for (int sample = 0; !bins_.empty() && sample < size_of(model.learnt().samples); ++sample) {
    const CoverageTrack track{bins_.subspan(bin_index(segments_, sample, window.segment, bins.begin), bins.length()),
                              bins.begin,
                              ref.bases,
                              ref.origin,
                              contig.name,
                              contig.length};
    copies_.push_back(infer_copy_number(track, window.owned, model.learnt().samples[sample].profile.coverage,
                                        model.snp_heterozygosity() * model.divergence(sample).heterozygous));
  }
  return copies_;
}

std::span<const RefConfidenceCounts> Backend::ref_counts(int segment, int sample, Range range) {
  if (segments_[segment].reads.count > 0)
    return steps_->ref_counts(segment, sample, range, context_->rules.contamination);
  no_counts_.resize(std::max<std::size_t>(no_counts_.size(), range.length()));
  return std::span(no_counts_).first(range.length());
}

std::span<const RefBlock> Backend::blocks(int segment, std::span<const RefBlockSpan> pieces, const GqBands& bands,
                                          bool each_base) {
  if (segments_[segment].reads.count > 0 && !pieces.empty())
    return steps_->blocks({segment, pieces, bands.table(), each_base, context_->rules.contamination});
  empty_blocks_.clear();
  for (const RefBlockSpan& piece : pieces) {
    const int length = each_base ? 1 : piece.range.length();
    empty_blocks_.insert(empty_blocks_.end(), piece.range.length() / length, {length, 0, 0, {}});
  }
  return empty_blocks_;
}

Bases Backend::reference(int segment, Range range) {
  if (segments_[segment].ref.count > 0) return ref_of(segment).of(range);
  unread_ref_.resize(range.length());
  reference_.fetch(context_->reads->contigs()[tile_->segments[segment].contig], range, unread_ref_);
  return unread_ref_;
}

void Backend::score(const WindowPlan& plan, WorkCounts& work) {
  if (plan.windows.empty()) return;
  scored_ = steps_->score({&plan, context_->model, context_->rules, context_->assembly, !lent_});
  work[Stage::kWindows] += scored_.batch_seconds;
  work[Stage::kDeviceWait] += scored_.run.wait_seconds;
  work[Stage::kAssemble] += scored_.run.assemble_seconds;
  work[Stage::kLikelihoods] += scored_.run.likelihood_seconds;

  work[Count::kCells] += scored_.cells;
  work[Count::kWindows] += plan.windows.size();
  if (scored_.run.on_gpu) {
    work[Count::kGpuCells] += scored_.cells;
    work[Count::kGpuWindows] += plan.windows.size();
  }
  work[Count::kHaplotypes] += scored_.result.haplotype_events.size();
  for (std::size_t index = 0; index < plan.windows.size(); ++index) {
    const AssemblyStatus status = scored_.result.outcomes[index].status;
    if (status.large_tier) ++work[Count::kLargeTierWindows];
    if (status.cyclic) ++work[Count::kCyclicWindows];
    if (status.capped || plan.windows[index].seeds_capped) ++work[Count::kCappedWindows];
    if (scored_.left_out[index].too_deep > 0) ++work[Count::kDownsampledWindows];
  }
}

ScoredWindow Backend::scored(const Window& window, int index, WorkCounts& work) {
  const BatchResultView& result = scored_.result;
  const PairGroup& group = result.groups[index];
  floors_.resize(group.haplotypes.count > 0 ? group.reads.count : 0);
  for (std::size_t read = 0; read < floors_.size(); ++read)
    floors_[read] = unexplained_likelihood(scored_.costs[group.reads.first + read]);
  likelihoods_.resize(floors_.size() * group.haplotypes.count);
  if (!floors_.empty()) {
    const u64 redone = pairhmm::to_likelihoods(result.pairs(scored_.batch), group, result.sums, floors_, likelihoods_);
    work[Count::kRedoneCells] += redone;
    if (scored_.run.on_gpu) work[Count::kGpuCells] -= redone;
  }
  const std::span<const Event> events = result.outcomes[index].events.of(result.events);
  return {
      .contig = tile_->segments[window.segment].contig,
      .origin = window.ref.begin,
      .owned = window.owned.shifted(-window.ref.begin),
      .ref = ref_of(window.segment).of(window.ref),
      .events = events,
      .haplotypes = group.haplotypes.of(result.haplotype_events),
      .reads = group.reads.of(scored_.summaries),
      .likelihoods = likelihoods_,
      .at_events = scored_.at_events.subspan(scored_.first_reads_at_events[index], group.reads.count * events.size()),
      .core_length = window.core.length()};
}

// A window without events has no likelihoods, and nothing to explain the soft clips that opened it.
bool Backend::has_unexplained_reads(const Window& window, const PairGroup& group) const {
  /// Such a read fits ten powers of ten worse than its base qualities predict, as with three clean mismatches.
  constexpr double kAboveFloor = 1e5;
  constexpr int kLeastReads = 3;
  constexpr int kMostReadsPerUnexplained = 8;
  const std::size_t haplotypes = group.haplotypes.count;
  int unexplained = haplotypes == 0 ? window.clipped_reads : 0;
  for (std::size_t read = 0; read < floors_.size(); ++read) {
    const double best = std::ranges::max(std::span(likelihoods_).subspan(read * haplotypes, haplotypes));
    unexplained += best < kAboveFloor * floors_[read] ? 1 : 0;
  }
  return unexplained >= kLeastReads && unexplained * kMostReadsPerUnexplained >= static_cast<int>(group.reads.count);
}

WindowDetail Backend::detail(const Window& window, int index) const {
  WindowDetail detail{{},
                      {},
                      &reads_,
                      scored_.result.outcomes[index].status,
                      scored_.left_out[index],
                      has_unexplained_reads(window, scored_.result.groups[index])};
  if (scored_.batch.windows.empty()) return detail;
  detail.input = scored_.batch[index];
  detail.sources = scored_.result.groups[index].reads.of(scored_.sources);
  return detail;
}

}  // namespace plait
