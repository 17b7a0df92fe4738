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
      backend_(*context.reads, *context.reference, *context.device, *context.model, context.rules, context.realigns),
      genotyper_(*context.model, context.genotyper) {}

TileOutput TileCaller::call(const Tile& tile, const WindowWatcher& watcher) {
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
      genotype(tile.segments[index], next, watcher, output);
    }
    mark_conflicts(records_);
    write_records(tile.segments[index], output);
  }
  work[Stage::kGenotype] += watch.lap();
  return output;
}

void TileCaller::genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output) {
  const Window& window = plan_.windows[index];
  const ScoredWindow scored = backend_.scored(window, index);
  const WindowDetail detail = backend_.detail(index);
  if (watcher.scored) watcher.scored(window, scored, detail);
  const BudgetCuts cuts = genotyper_.call(scored, records_, watcher.genotyped);
  if (cuts.site_by_site) ++output.work[Count::kSiteBySiteWindows];
  if (cuts.alleles) ++output.work[Count::kCutAlleleWindows];

  const auto wanted = std::ranges::upper_bound(segment.wanted, window.owned.begin, {}, &Range::end);
  if (wanted == segment.wanted.end() || !wanted->overlaps(window.owned)) return;
  WindowOutput report{{segment.contig, window.owned}, {}, {}};
  for (const auto& [name, reached] : {std::pair("downsampled", detail.left_out.too_deep > 0),
                                      {"cyclic", detail.status.cyclic},
                                      {"capped", detail.status.capped || window.seeds_capped},
                                      {"site_by_site", cuts.site_by_site},
                                      {"alleles_cut", cuts.alleles}}) {
    if (reached) report.limits.append(report.limits.empty() ? "" : ",").append(name);
  }
  if (context_->realigns) report.rows = realign(scored, detail);
  if (!report.limits.empty() || !report.rows.empty()) output.windows.push_back(std::move(report));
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
