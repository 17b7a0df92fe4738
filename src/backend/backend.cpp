#include "src/backend/backend.hpp"

#include <limits>

#include "callers/likelihoods.hpp"
#include "plait/detail/stopwatch.hpp"
#include "plait/error.hpp"

namespace plait {
namespace {

Sighting sight(const Read& read, const SliceSource& source, const Event& event) {
  const Range touched = event.is_snp() ? Range{event.pos, event.end()} : Range{event.pos, event.end()}.padded(1);
  if (!source.reach.overlaps(touched)) return {};
  const int offset = std::clamp(offset_at(read, event.anchor()), source.offsets.begin, source.offsets.end - 1);
  const int end_distance = std::min(offset - read.kept.begin, read.kept.end - 1 - offset);
  return {static_cast<u16>(end_distance), read.quals[offset], true};
}

}  // namespace

Backend::Backend(const ReadFiles& files, const Reference& reference, Device& device, const ErrorModel& model,
                 const ReadRules& rules, const PloidyMap& ploidies, bool keeps_names)
    : files_(&files),
      device_(&device),
      reference_(reference),
      loader_(files, reference.path(), rules),
      reads_(keeps_names),
      counter_(rules, ploidies),
      witness_counter_(rules.contamination),
      picker_(rules),
      builder_(model) {}

void Backend::load(const Tile& tile, WorkCounts& work) {
  segments_.clear();
  ref_.clear();
  reads_.clear();
  for (const Segment& segment : tile.segments) {
    if (!loader_.may_have_reads(segment)) {
      segments_.emplace_back().contig = segment.contig;
      continue;
    }
    const Contig& contig = files_->contigs()[segment.contig];
    const Range range = segment.range().padded(kReferenceHalo).within({0, contig.length});
    const std::size_t first_base = ref_.size();
    const u32 first_read = reads_.size();
    const std::span<u8> bases = grow(ref_, range.length());
    reference_.fetch(contig, range, bases);
    loader_.load(segment, kReadHalo, {bases, range.begin}, reads_, work.reads);
    segments_.push_back(
        {segment.contig, range.begin, extent_since(ref_, first_base), extent_since(reads_, first_read)});
  }
}

std::span<const Candidate> Backend::evidence(int segment, std::span<const Event> given) {
  const LoadedSegment& own = segments_[segment];
  if (own.reads.count == 0) return {};
  return counter_.count(reads_, own.reads, own.contig, ref_of(segment), size_of(files_->samples()), given);
}

std::span<const Witnesses> Backend::witnesses(int segment, int sample, Range range) {
  return witness_counter_.count(reads_, segments_[segment].reads, ref_of(segment), sample, range);
}

Bases Backend::reference(int segment, Range range) {
  if (segments_[segment].ref.count > 0) return ref_of(segment).of(range);
  unread_ref_.resize(range.length());
  reference_.fetch(files_->contigs()[segments_[segment].contig], range, unread_ref_);
  return unread_ref_;
}

void Backend::build_batch(const WindowPlan& plan, WorkCounts& work) {
  builder_.clear();
  left_out_.clear();
  int segment = -1;
  for (const Window& window : plan.windows) {
    if (window.segment != segment) picker_.start_segment(reads_, segments_[window.segment].reads);
    segment = window.segment;
    builder_.add_window(window, window.seeds.of(plan.seeds), ref_of(segment), reads_,
                        picker_.pick(window.core, window.ploidy));
    if (left_out_.emplace_back(picker_.left_out()).too_deep > 0) ++work[Count::kDownsampledWindows];
  }
  // A batch is indexed with 32 bits.
  const WindowBatch& batch = builder_.batch();
  if (std::max(batch.columns.bases.size(), batch.slices.size() * kMaxHaplotypes) > std::numeric_limits<u32>::max()) {
    throw Error(Fault::kResource, files_->name(), "one tile has more than 4 Gb of reads in its windows",
                "Lower --tile-size, or call fewer samples together");
  }
}

void Backend::score(const WindowPlan& plan, const AssemblySettings& settings, WorkCounts& work) {
  Stopwatch watch;
  build_batch(plan, work);
  work[Stage::kWindows] += watch.lap();

  const DeviceSeconds seconds = device_->run(builder_.batch(), settings, result_);
  work[Stage::kDeviceWait] += std::max(0.0, watch.lap() - seconds.assemble - seconds.likelihoods);
  likelihoods_.resize(result_.sums.size());
  const hmm::CellCounts cells =
      hmm::to_likelihoods(result_.pairs(builder_.batch()), result_.sums, builder_.floors(), likelihoods_);
  work[Stage::kAssemble] += seconds.assemble;
  work[Stage::kLikelihoods] += seconds.likelihoods + watch.lap();

  work[Count::kCells] += cells.scored;
  work[Count::kRedoneCells] += cells.redone;
  work[Count::kWindows] += plan.windows.size();
  work[Count::kHaplotypes] += result_.haplotypes.size();
  for (std::size_t index = 0; index < plan.windows.size(); ++index) {
    const AssemblyStatus status = result_.outcomes[index].status;
    if (status.large_tier) ++work[Count::kLargeTierWindows];
    if (status.cyclic) ++work[Count::kCyclicWindows];
    if (status.capped || plan.windows[index].seeds_capped) ++work[Count::kCappedWindows];
  }
}

ScoredWindow Backend::scored(const Window& window, int index) {
  const PairGroup& group = result_.groups[index];
  const std::span<const Event> events = result_.outcomes[index].events.of(result_.events);
  const int origin = window.ref.begin;
  sightings_.clear();
  for (const SliceSource& source : group.reads.of(builder_.sources())) {
    for (const Event& event : events) sightings_.push_back(sight(reads_[source.read], source, event.shifted(origin)));
  }
  return {.contig = segments_[window.segment].contig,
          .origin = origin,
          .owned = window.owned.shifted(-origin),
          .ref = ref_of(window.segment).of(window.ref),
          .events = events,
          .haplotypes = group.haplotypes.of(result_.haplotype_events),
          .reads = group.reads.of(builder_.summaries()),
          .likelihoods = Extent{group.first_pair, group.reads.count * group.haplotypes.count}.of(likelihoods_),
          .sightings = sightings_};
}

WindowDetail Backend::detail(int index) const {
  return {builder_.batch().view()[index], result_.groups[index].reads.of(builder_.sources()), &reads_,
          result_.outcomes[index].status, left_out_[index]};
}

}  // namespace plait
