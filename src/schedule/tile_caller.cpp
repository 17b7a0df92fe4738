#include "src/schedule/tile_caller.hpp"

#include "plait/detail/stopwatch.hpp"
#include "src/schedule/tile_planner.hpp"
#include "src/windows/cutter.hpp"

namespace plait {

// A segment may bridge gaps between its pieces that the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= EvidenceCounter::kMaxLength);

TileCaller::TileCaller(const CallContext& context)
    : context_(&context),
      backend_(*context.reads, *context.reference, *context.device, *context.model, context.rules, *context.ploidies,
               context.realigns),
      genotyper_(*context.model, context.genotyper),
      writer_(context, backend_) {}

TileOutput TileCaller::call(const Tile& tile, const WindowWatcher& watcher) {
  TileOutput output;
  output.bytes = tile.bytes;
  WorkCounts& work = output.work;
  Stopwatch watch;
  backend_.load(tile, work);
  work[Stage::kLoad] += watch.lap();

  plan_.windows.clear();
  plan_.seeds.clear();
  for (int index = 0; index < size_of(tile.segments); ++index) plan_windows(tile.segments[index], index, work);
  backend_.score(plan_, context_->assembly, work);

  watch.lap();
  int next = 0;
  for (int index = 0; index < size_of(tile.segments); ++index) {
    records_.vcf.clear();
    records_.gvcf.clear();
    for (; next < size_of(plan_.windows) && plan_.windows[next].segment == index; ++next) {
      genotype(tile.segments[index], next, watcher, output);
    }
    work[Stage::kGenotype] += watch.lap();
    writer_.write(tile.segments[index], index, records_, output.vcf_lines, output.gvcf_lines, work);
    work[Stage::kWrite] += watch.lap();
  }
  return output;
}

void TileCaller::plan_windows(const Segment& segment, int index, WorkCounts& work) {
  Stopwatch watch;
  std::vector<Event> given;
  for (const GivenSite& site : given_in(context_->given, segment.contig, segment.range().padded(kReadHalo)))
    given.insert(given.end(), site.events.begin(), site.events.end());
  std::ranges::sort(given, std::less());
  const std::span<const Candidate> candidates = backend_.evidence(index, given);
  work[Stage::kEvidence] += watch.lap();
  const std::size_t first = plan_.windows.size();
  cut_windows(candidates, segment, index, context_->reads->contigs()[segment.contig].length, plan_);
  for (Window& window : std::span(plan_.windows).subspan(first))
    window.ploidy = context_->ploidies->highest(segment.contig, window.owned);
  work[Stage::kWindows] += watch.lap();
}

void TileCaller::genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output) {
  const Window& window = plan_.windows[index];
  ScoredWindow scored = backend_.scored(window, index);
  const WindowDetail detail = backend_.detail(index);
  if (watcher.scored) watcher.scored(window, scored, detail);
  BudgetCuts cuts;
  context_->ploidies->each_stretch(segment.contig, window.owned, [&](Range part, std::span<const int> ploidies) {
    scored.owned = part.shifted(-scored.origin);
    const BudgetCuts own = genotyper_.call(
        scored, records_.vcf, watcher.genotyped,
        {ploidies, given_in(context_->given, segment.contig, part), context_->output.gvcf ? &records_.gvcf : nullptr});
    cuts = {cuts.site_by_site || own.site_by_site, cuts.alleles || own.alleles};
  });
  if (cuts.site_by_site) ++output.work[Count::kSiteBySiteWindows];
  if (cuts.alleles) ++output.work[Count::kCutAlleleWindows];

  if (!segment.wants(window.owned)) return;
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

}  // namespace plait
