#include "src/schedule/tile_caller.hpp"

#include "callers/reconcile.hpp"
#include "plait/detail/stopwatch.hpp"
#include "src/io/vcf_text.hpp"
#include "src/schedule/tile_planner.hpp"
#include "src/windows/cutter.hpp"

namespace plait {

// A segment may bridge gaps between its pieces that the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= EvidenceCounter::kMaxLength);

TileCaller::TileCaller(const CallContext& context)
    : context_(&context),
      backend_(*context.reads, *context.reference, *context.device, context.model),
      genotyper_(context.model, context.genotyper) {}

TileOutput TileCaller::call(const Tile& tile) {
  TileOutput output;
  output.bytes = tile.bytes;
  WorkCounts& work = output.work;
  Stopwatch watch;
  backend_.load(tile, work);
  work[Stage::kLoad] += watch.lap();

  plan_.windows.clear();
  plan_.seeds.clear();
  for (int index = 0; index < size_of(tile.segments); ++index) {
    const Segment& segment = tile.segments[index];
    const std::span<const Candidate> candidates = backend_.evidence(index);
    work[Stage::kEvidence] += watch.lap();
    cut_windows(candidates, segment, index, context_->reads->contigs()[segment.contig].length, plan_);
    work[Stage::kWindows] += watch.lap();
  }

  backend_.score(plan_, context_->assembly, work);

  watch.lap();
  int next = 0;
  for (int index = 0; index < size_of(tile.segments); ++index) {
    records_.clear();
    for (; next < size_of(plan_.windows) && plan_.windows[next].segment == index; ++next) {
      genotyper_.call(backend_.scored(plan_.windows[next], next), records_);
    }
    mark_conflicts(records_);
    write_records(tile.segments[index], output);
  }
  work[Stage::kGenotype] += watch.lap();
  return output;
}

void TileCaller::write_records(const Segment& segment, TileOutput& output) {
  auto wanted = segment.wanted.begin();
  for (const Variant& record : records_) {
    while (wanted != segment.wanted.end() && wanted->end <= record.pos) ++wanted;
    if (wanted == segment.wanted.end() || !wanted->contains(record.pos)) continue;
    append_vcf_line(record, context_->reads->contigs()[segment.contig], output.vcf_lines);
    ++output.work[Count::kRecords];
    if (!record.low_quality && !record.conflict) ++output.work[Count::kPassingRecords];
  }
}

}  // namespace plait
