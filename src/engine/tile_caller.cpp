#include "src/engine/tile_caller.hpp"

#include "callers/device/cpu_device.hpp"
#include "callers/records/window_records.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/tile_planner.hpp"

#include <tuple>

namespace plait {
namespace {

/// Returns the names of the limits that the window reached, between commas.
std::string count_limits(const Window& window, const WindowDetail& detail, BudgetCuts cuts, WorkCounts& work) {
  work[Count::kRedoneCells] += detail.redone_cells;
  if (detail.status.large_tier) ++work[Count::kLargeTierWindows];
  std::string limits;
  for (const auto& [name, count, reached] :
       {std::tuple("downsampled", Count::kDownsampledWindows, detail.left_out.too_deep > 0),
        {"cyclic", Count::kCyclicWindows, detail.status.cyclic},
        {"capped", Count::kCappedWindows, detail.status.capped || window.seeds_capped},
        {"site_by_site", Count::kSiteBySiteWindows, cuts.site_by_site},
        {"alleles_cut", Count::kCutAlleleWindows, cuts.alleles},
        {"unexplained", Count::kUnexplainedWindows, detail.has_unexplained_reads}}) {
    if (!reached) continue;
    ++work[count];
    limits.append(limits.empty() ? "" : ",").append(name);
  }
  return limits;
}

void count_batch(const ScoredBatch& batch, bool on_gpu, WorkCounts& work) {
  work[Stage::kWindows] += batch.slicing_seconds;
  work[Stage::kAssemble] = batch.assembly_seconds;
  work[Stage::kLikelihoods] = batch.pair_hmm_seconds;
  work[Count::kWindows] = batch.result.outcomes.size();
  work[Count::kHaplotypes] = batch.result.haplotype_events.size();
  work[Count::kCells] = batch.cells;
  work[Count::kGpuWindows] = on_gpu ? work[Count::kWindows] : 0;
  work[Count::kGpuCells] = on_gpu ? batch.cells - work[Count::kRedoneCells] : 0;
}

}  // namespace

// A segment may bridge gaps between its pieces that the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= kMaxTileReference);

TileCaller::TileCaller(const CallContext& context, Cores* cores, WindowWatcher watcher)
    : context_(&context),
      cores_(cores),
      watcher_(std::move(watcher)),
      loader_(*context.reads, *context.reference, context.rules, context.realigns),
      finder_(context, loader_),
      genotyper_(*context.model, context.genotyper),
      writer_(context, loader_, cores) {}

std::vector<TileOutput> TileCaller::call(const Tile& tile) {
  std::vector<TileOutput> outputs;
  try {
    outputs.push_back(call_on(*context_->device, tile));
    return outputs;
  } catch (const DeviceFull&) {
    TileOutput unfinished;
    writer_.flush(unfinished);
  }
  for (const Tile& half : halves_of(tile)) std::ranges::move(call(half), std::back_inserter(outputs));
  if (outputs.empty()) {
    outputs.push_back(call_on(*open_cpu_device(), tile));
  } else {
    ++outputs.front().work[Count::kTilesHalved];
  }
  return outputs;
}

TileOutput TileCaller::call_on(Device& device, const Tile& tile) {
  TileOutput output;
  output.bytes = tile.bytes;
  WorkCounts& work = output.work;
  Stopwatch watch;
  std::unique_ptr<TileStages> stages = load(device, tile, work);
  work[Stage::kLoad] += watch.lap() - work[Stage::kDeviceWait];
  finder_.find_candidates(tile, *stages, work);
  work[Stage::kEvidence] += watch.lap();
  const WindowPlan& plan = finder_.cut_windows(tile);
  work[Stage::kWindows] += watch.lap();
  const ScoredBatch batch =
      plan.windows.empty()
          ? ScoredBatch()
          : stages->score({&plan, context_->model, context_->rules, context_->assembly, context_->realigns});
  // Only a gVCF and forced sites need the reads again. Without them, another tile can have the GPU's memory now.
  if (!context_->output.gvcf && context_->forced.empty()) stages.reset();

  const Busy busy(cores_);
  watch.lap();
  int next = 0;
  for (int index = 0; index < size_of(tile.segments); ++index) {
    const Segment& segment = tile.segments[index];
    for (auto* records : {&records_.vcf, &records_.gvcf}) records->clear();
    records_.unresolved.clear();
    for (; next < size_of(plan.windows) && plan.windows[next].segment == index; ++next) {
      const auto [scored, detail] =
          scored_windows_.take(batch, next, plan.windows[next], segment.contig, loader_.ref_of(index));
      genotype(segment, plan.windows[next], scored, detail, output);
    }
    work[Stage::kGenotype] += watch.lap();
    writer_.write(segment, index, stages.get(), records_, output);
    work[Stage::kWrite] += watch.lap();
  }
  writer_.flush(output);
  work[Stage::kWrite] += watch.lap();
  count_batch(batch, device.is_gpu(), work);
  return output;
}

std::unique_ptr<TileStages> TileCaller::load(Device& device, const Tile& tile, WorkCounts& work) {
  const auto start_stages = [&] {
    const Stopwatch waiting;
    std::unique_ptr<TileStages> stages = device.start_tile(results_);
    work[Stage::kDeviceWait] += waiting.seconds();
    return stages;
  };
  loader_.start(tile);
  const bool is_for_device = context_->reads_on_device && !loader_.ref().empty();
  const bool tries_device = is_for_device && !context_->realigns && &device == context_->device;
  if (const std::optional<BamRequest> request = tries_device ? loader_.compressed_reads() : std::nullopt) {
    if (auto stages = start_stages(); stages->read_bam(*request, loader_.ref(), loader_.segments(), work.reads)) {
      ++work[Count::kTilesReadOnDevice];
      return stages;
    }
  }
  if (is_for_device) ++work[Count::kTilesLeftToHost];
  const TileReads reads = loader_.decode_reads(work.reads);
  std::unique_ptr<TileStages> stages = start_stages();
  stages->take_reads(reads);
  return stages;
}

void TileCaller::genotype(const Segment& segment, const Window& window, ScoredWindow scored, const WindowDetail& detail,
                          TileOutput& output) {
  if (watcher_.scored) watcher_.scored(window, scored, detail, loader_.decoded_reads());
  std::span<const CopyNumberEvidence> copies;
  if (!scored.haplotypes.empty() && context_->genotyper.parts.has(Part::kForeignReads))
    copies = finder_.copy_numbers(window, context_->reads->contigs()[segment.contig]);
  BudgetCuts cuts;
  context_->ploidies->each_stretch(segment.contig, window.owned, [&](Range part, std::span<const int> ploidies) {
    scored.owned = part.shifted(-scored.origin);
    const std::span<const ForcedSite> forced = forced_sites_in(context_->forced, segment.contig, part);
    const auto take = [&](const ScoredWindow& own, WindowGenotypes& genotyped) {
      if (watcher_.genotyped) watcher_.genotyped(own, genotyped);
      make_records(own, genotyped, context_->genotyper, forced, records_.vcf,
                   context_->output.gvcf ? &records_.gvcf : nullptr);
    };
    const BudgetCuts own = genotyper_.call(scored, {ploidies, copies, !forced.empty()}, take);
    cuts = {cuts.site_by_site || own.site_by_site, cuts.alleles || own.alleles};
  });
  if (detail.status.capped || window.seeds_capped || cuts.alleles || detail.has_unexplained_reads)
    records_.unresolved.push_back(window.owned);

  WindowOutput report{{segment.contig, window.owned}, count_limits(window, detail, cuts, output.work), {}};
  if (!segment.wants(window.owned)) return;
  if (context_->realigns) report.rows = realign(scored, detail, loader_.decoded_reads());
  if (!report.limits.empty() || !report.rows.empty()) output.windows.push_back(std::move(report));
}

}  // namespace plait
