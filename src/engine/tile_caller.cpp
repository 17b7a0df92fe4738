#include "src/engine/tile_caller.hpp"

#include "callers/stages/window_cutter.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/tile_planner.hpp"

namespace plait {
namespace {

std::string limits_reached(const Window& window, const WindowDetail& detail, BudgetCuts cuts) {
  std::string limits;
  for (const auto& [name, reached] : {std::pair("downsampled", detail.left_out.too_deep > 0),
                                      {"cyclic", detail.status.cyclic},
                                      {"capped", detail.status.capped || window.seeds_capped},
                                      {"site_by_site", cuts.site_by_site},
                                      {"alleles_cut", cuts.alleles},
                                      {"unexplained", detail.has_unexplained_reads}}) {
    if (reached) limits.append(limits.empty() ? "" : ",").append(name);
  }
  return limits;
}

}  // namespace

// A segment may bridge gaps between its pieces that the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= kMaxTileReference);

TileCaller::TileCaller(const CallContext& context, Cores* cores)
    : context_(&context),
      cores_(cores),
      backend_(context),
      genotyper_(*context.model, context.genotyper),
      writer_(context, backend_, cores) {}

TileOutput TileCaller::call(const Tile& tile, const WindowWatcher& watcher) {
  if (context_->reads_on_device && !context_->realigns && !watcher.scored) {
    if (std::optional<TileOutput> output = try_on_device(tile, watcher)) return std::move(*output);
  }
  backend_.let_cpu_help(true);
  return call(tile, false, watcher);
}

std::vector<TileOutput> TileCaller::call_in_parts(const Tile& tile) {
  std::vector<TileOutput> outputs;
  const std::vector<Tile> halves = halves_of(tile);
  if (std::optional<TileOutput> whole = halves.empty() ? call(tile) : try_on_device(tile, {})) {
    outputs.push_back(std::move(*whole));
    return outputs;
  }
  for (const Tile& half : halves) std::ranges::move(call_in_parts(half), std::back_inserter(outputs));
  ++outputs.front().work[Count::kTilesHalved];
  return outputs;
}

std::optional<TileOutput> TileCaller::try_on_device(const Tile& tile, const WindowWatcher& watcher) {
  backend_.let_cpu_help(false);
  try {
    return call(tile, context_->reads_on_device && !context_->realigns, watcher);
  } catch (const DeviceFull&) {
    writer_.take_vcf();
    writer_.take_gvcf();
    return {};
  }
}

TileOutput TileCaller::call(const Tile& tile, bool read_on_device, const WindowWatcher& watcher) {
  // However the tile ends, other threads may be waiting for the device.
  const std::unique_ptr<Backend, decltype([](Backend* own) { own->drop_reads(); })> guard(&backend_);
  TileOutput output;
  output.bytes = tile.bytes;
  WorkCounts& work = output.work;
  Stopwatch watch;
  backend_.load(tile, read_on_device, work);
  work[Stage::kLoad] += watch.lap();
  const Candidates& candidates = backend_.evidence(work);
  work[Stage::kEvidence] += watch.lap();
  plan_windows(tile, candidates);
  work[Stage::kWindows] += watch.lap();
  backend_.score(plan_, work);
  if (!context_->output.gvcf && context_->forced.empty()) backend_.drop_reads();

  const Busy busy(cores_);
  watch.lap();
  int next = 0;
  for (int index = 0; index < size_of(tile.segments); ++index) {
    records_.vcf.clear();
    records_.gvcf.clear();
    records_.unresolved.clear();
    for (; next < size_of(plan_.windows) && plan_.windows[next].segment == index; ++next) {
      genotype(tile.segments[index], next, watcher, output);
    }
    work[Stage::kGenotype] += watch.lap();
    writer_.write(tile.segments[index], index, records_, work);
    work[Stage::kWrite] += watch.lap();
  }
  output.vcf = writer_.take_vcf();
  output.gvcf = writer_.take_gvcf();
  work[Stage::kWrite] += watch.lap();
  return output;
}

void TileCaller::plan_windows(const Tile& tile, const Candidates& candidates) {
  plan_.windows.clear();
  plan_.seeds.clear();
  for (int index = 0; index < size_of(tile.segments); ++index) {
    const Segment& segment = tile.segments[index];
    cut_windows(candidates.of(index), segment, index, context_->reads->contigs()[segment.contig].length, plan_);
  }
  for (Window& window : plan_.windows)
    window.ploidy = context_->ploidies->highest(tile.segments[window.segment].contig, window.owned);
}

void TileCaller::genotype(const Segment& segment, int index, const WindowWatcher& watcher, TileOutput& output) {
  const Window& window = plan_.windows[index];
  ScoredWindow scored = backend_.scored(window, index, output.work);
  const WindowDetail detail = backend_.detail(window, index);
  if (watcher.scored) watcher.scored(window, scored, detail);
  std::span<const CopyNumberEvidence> copies;
  if (!scored.haplotypes.empty() && context_->genotyper.parts.has(Part::kForeignReads))
    copies = backend_.copies(window);
  BudgetCuts cuts;
  context_->ploidies->each_stretch(segment.contig, window.owned, [&](Range part, std::span<const int> ploidies) {
    scored.owned = part.shifted(-scored.origin);
    const BudgetCuts own = genotyper_.call(scored, records_.vcf, watcher.genotyped,
                                           {ploidies, forced_sites_in(context_->forced, segment.contig, part),
                                            context_->output.gvcf ? &records_.gvcf : nullptr, copies});
    cuts = {cuts.site_by_site || own.site_by_site, cuts.alleles || own.alleles};
  });
  if (cuts.site_by_site) ++output.work[Count::kSiteBySiteWindows];
  if (cuts.alleles) ++output.work[Count::kCutAlleleWindows];
  if (detail.has_unexplained_reads) ++output.work[Count::kUnexplainedWindows];
  if (detail.status.capped || window.seeds_capped || cuts.alleles || detail.has_unexplained_reads)
    records_.unresolved.push_back(window.owned);

  if (!segment.wants(window.owned)) return;
  WindowOutput report{{segment.contig, window.owned}, limits_reached(window, detail, cuts), {}};
  if (context_->realigns) report.rows = realign(scored, detail);
  if (!report.limits.empty() || !report.rows.empty()) output.windows.push_back(std::move(report));
}

}  // namespace plait
