#include "src/engine/tile_caller.hpp"

#include "callers/calls/host_records.hpp"
#include "callers/device/device.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/cohort_cells.hpp"
#include "src/engine/low_fractions.hpp"
#include "src/engine/tile_planner.hpp"

#include <tuple>

namespace plait::engine {
namespace {

/// Counts the limits that the window reached, and returns their comma-separated names.
std::string count_limits(const Window& window, const pairhmm::WindowDetail& detail, genotype::BudgetCuts cuts,
                         output::WorkCounts& work) {
  work[output::Count::kRedoneCells] += detail.fp64_cells;
  if (detail.status.large_tier) ++work[output::Count::kLargeTierWindows];
  std::string limits;
  for (const auto& [name, count, reached] :
       {std::tuple("downsampled", output::Count::kDownsampledWindows, detail.left_out.downsampled > 0),
        {"cyclic", output::Count::kCyclicWindows, detail.status.cyclic},
        {"capped", output::Count::kCappedWindows, detail.status.capped || window.seeds_capped},
        {"site_by_site", output::Count::kSiteBySiteWindows, cuts.site_by_site},
        {"alleles_cut", output::Count::kCutAlleleWindows, cuts.alleles},
        {"unexplained", output::Count::kUnexplainedWindows, detail.has_unexplained_reads}}) {
    if (!reached) continue;
    ++work[count];
    limits.append(limits.empty() ? "" : ",").append(name);
  }
  return limits;
}

/// Force-calling and diploid coding rewrite a record's PLs.
records::RecordDetail gvcf_detail(const CallContext& context) {
  const bool needs_all =
      context.output.gvcf || context.cohort != nullptr || !context.forced.empty() || context.output.diploid_coding;
  return needs_all ? records::RecordDetail::kWhole : records::RecordDetail::kCallsOnly;
}

bool needs_gvcf_records(const CallContext& context) {
  return context.output.needs_gvcf_records() || context.cohort != nullptr;
}

void count_batch(const pairhmm::ScoredBatch& batch, output::WorkCounts& work) {
  work[output::Stage::kWindows] += batch.slicing_seconds;
  work[output::Stage::kAssemble] += batch.assembly_seconds;
  work[output::Stage::kLikelihoods] += batch.pair_hmm_seconds;
  work[output::Stage::kGenotype] += batch.calling_seconds;
  work[output::Count::kWindows] += batch.result.outcomes.size();
  work[output::Count::kHaplotypes] += batch.haplotypes;
  work[output::Count::kCells] += batch.cells;
}

void count_gpu_work(const device::Device& device, output::WorkCounts& work) {
  if (!device.is_gpu()) return;
  work[output::Count::kGpuWindows] = work[output::Count::kWindows];
  work[output::Count::kGpuCells] = work[output::Count::kCells] - work[output::Count::kRedoneCells];
}

}  // namespace

// A segment also spans the gaps between its pieces, which the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= reads::kMaxTileReference);

TileCaller::TileCaller(const CallContext& context, threads::Cores* cores, WindowObserver observer)
    : context_(&context),
      cores_(cores),
      observer_(std::move(observer)),
      loader_(*context.reads, *context.reference, context.rules, context.realigns),
      finder_(context, loader_),
      genotyper_(context.genotyper),
      writer_(context, loader_, cores) {}

std::vector<TileOutput> TileCaller::call(const Tile& tile) {
  std::vector<TileOutput> outputs;
  try {
    outputs.push_back(call_on(*context_->device, tile));
    return outputs;
  } catch (const device::DeviceFull&) {
    writer_.discard();
  }
  for (const Tile& half : halves_of(tile)) std::ranges::move(call(half), std::back_inserter(outputs));
  if (outputs.empty()) {
    outputs.push_back(call_on(*device::open_cpu_device(), tile));
  } else {
    ++outputs.front().work[output::Count::kTilesHalved];
  }
  return outputs;
}

TileOutput TileCaller::call_on(device::Device& device, const Tile& tile) {
  if (context_->cohort != nullptr) return call_cohort_on(device, tile);
  TileOutput output;
  output.bytes = tile.bytes;
  output::WorkCounts& work = output.work;
  std::unique_ptr<device::TileStages> stages = load(device, tile, work);
  const device::WindowResults batch = score(device, tile, 0, *stages, work);
  survey(tile, 0, *stages, output);
  auto tested = test_tile_alleles(*context_, tile, loader_, *stages);
  // Only a gVCF and force-called sites need the reads again. Otherwise another tile can have the GPU's memory now.
  if (!context_->output.gvcf && context_->forced.empty()) stages.reset();

  const threads::Busy busy(cores_);
  for (int index = 0; index < size_of(tile.segments); ++index) {
    genotype_segment(tile.segments[index], index, 0, batch, output);
    records_.tested = std::move(tested[index]);
    const Stopwatch watch;
    writer_.write(tile.segments[index], index, stages.get(), records_, output);
    if (index + 1 == size_of(tile.segments)) writer_.flush(output);
    work[output::Stage::kWrite] += watch.seconds();
  }
  count_gpu_work(device, work);
  return output;
}

TileOutput TileCaller::call_cohort_on(device::Device& device, const Tile& tile) {
  TileOutput output;
  output.bytes = tile.bytes;
  output::WorkCounts& work = output.work;
  const int samples = context_->cohort->size();
  const Tile whole = with_whole_cells(tile, context_->reads->contigs());
  std::unique_ptr<device::TileStages> stages = load(device, whole, work);
  std::vector<CohortCells> segments;
  segments.reserve(tile.segments.size());
  for (int index = 0; index < size_of(tile.segments); ++index)
    segments.emplace_back(*context_, tile.segments[index], loader_.ref_of(index));
  for (int sample = 0; sample < samples; ++sample) {
    stages->choose_sample(sample, samples, loader_.segments());
    const device::WindowResults batch = score(device, whole, sample, *stages, work);
    survey(tile, sample, *stages, output);
    const threads::Busy busy(cores_);
    for (int index = 0; index < size_of(segments); ++index) {
      genotype_segment(whole.segments[index], index, sample, batch, output);
      segments[index].add_records(std::move(records_));
      const SegmentRecords& own = segments[index].records_of(sample);
      if (!output.surveys.empty()) output.surveys[(index * samples) + sample].apply_calls(own.gvcf, own.unresolved);
    }
  }
  std::erase_if(output.windows, [&](const output::WindowOutput& window) {
    return std::ranges::none_of(tile.segments, [&](const Segment& segment) {
      return segment.contig == window.owned.contig && segment.wants(window.owned.range);
    });
  });
  std::ranges::stable_sort(output.windows, {}, [](const output::WindowOutput& window) {
    return std::pair(window.owned.contig, window.owned.range.begin);
  });

  Stopwatch watch;
  std::ranges::for_each(segments, &CohortCells::find_sites);
  for (int sample = 0; sample < samples; ++sample) {
    stages->choose_sample(sample, samples, loader_.segments());
    for (int index = 0; index < size_of(segments); ++index) {
      const Range range = segments[index].counted();
      const bool has_counts = !range.empty() && loader_.segments()[index].reads.count > 0;
      segments[index].add_counts(sample,
                                 has_counts ? stages->ref_counts({index, range, context_->model->contamination(sample)})
                                            : std::span<const RefConfidenceCounts>());
    }
  }
  auto tested = test_tile_alleles(*context_, tile, loader_, *stages);
  stages.reset();
  const threads::Busy busy(cores_);
  for (int index = 0; index < size_of(segments); ++index) {
    records_ = {segments[index].genotype(work), {}, {}, std::move(tested[index])};
    work[output::Stage::kGenotype] += watch.lap();
    writer_.write(tile.segments[index], index, nullptr, records_, output);
    if (index + 1 == size_of(segments)) writer_.flush(output);
    work[output::Stage::kWrite] += watch.lap();
  }
  count_gpu_work(device, work);
  return output;
}

device::WindowResults TileCaller::score(const device::Device& device, const Tile& tile, int sample,
                                        device::TileStages& stages, output::WorkCounts& work) {
  Stopwatch watch;
  finder_.find_candidates(tile, sample, stages, work);
  work[output::Stage::kEvidence] += watch.lap();
  const WindowPlan& plan = finder_.cut_windows(tile);
  work[output::Stage::kWindows] += watch.lap();
  if (plan.windows.empty()) return {};
  const auto calls = [&](std::size_t score_bytes) -> std::optional<calls::CallRequest> {
    if (!genotypes_on(device, score_bytes)) return {};
    return calls::CallRequest{finder_.genotype_requests(tile), context_->model->rates_of(sample), context_->genotyper,
                              needs_gvcf_records(*context_), gvcf_detail(*context_)};
  };
  const device::WindowResults batch =
      stages.score({&plan, context_->model, context_->rules, context_->assembly, context_->realigns, sample, calls});
  count_batch(batch.scored, work);
  return batch;
}

bool TileCaller::genotypes_on(const device::Device& device, std::size_t score_bytes) const {
  /// More would hold up the GPU's queue while they are copied, and fill the host's memory.
  constexpr std::size_t kMostScoreBytes = std::size_t{24} << 20;
  /// Reading the files and feeding the GPU take about this many cores.
  constexpr int kCoresForFeeding = 4;
  // Realigned reads and MNPs need what only the host's genotyper keeps.
  if (context_->realigns || context_->genotyper.max_mnp_distance > 0) return false;
  if (context_->genotyper_place != options::GenotyperChoice::kAuto)
    return context_->genotyper_place == options::GenotyperChoice::kDevice;
  // The GPU is the bottleneck, unless the host is short of cores.
  return device.is_gpu() && (cores_ == nullptr || cores_->free() <= kCoresForFeeding || score_bytes > kMostScoreBytes);
}

void TileCaller::survey(const Tile& tile, int sample, device::TileStages& stages, TileOutput& output) {
  if (context_->output.qc == nullptr) return;
  const Stopwatch watch;
  const std::size_t samples = context_->reads->samples().size();
  output.surveys.resize(tile.segments.size() * samples);
  for (int index = 0; index < size_of(tile.segments); ++index) {
    qc::SegmentSurvey& own = output.surveys[(index * samples) + sample] = {*context_->output.qc, *context_->ploidies,
                                                                           tile.segments[index], sample};
    if (loader_.segments()[index].ref.count > 0) {
      own.count_reads(stages, index, *context_->model);
    } else {
      own.count_nothing(loader_.fetch_ref(index));
    }
  }
  output.work[output::Stage::kEvidence] += watch.seconds();
}

void TileCaller::genotype_segment(const Segment& segment, int index, int sample, const device::WindowResults& batch,
                                  TileOutput& output) {
  const Stopwatch watch;
  for (auto* records : {&records_.vcf, &records_.gvcf}) records->clear();
  records_.unresolved.clear();
  const std::vector<Window>& windows = finder_.plan().windows;
  const model::SampleRates rates = context_->model->rates_of(sample);
  for (const Window& window : std::ranges::equal_range(windows, index, {}, &Window::segment)) {
    const auto in_batch = static_cast<int>(&window - windows.data());
    if (batch.called.has(in_batch)) {
      take_called(segment, sample, window, batch, in_batch, output);
    } else {
      genotype(segment, rates, sample, window, batch.scored, in_batch, output);
    }
  }
  output.work[output::Stage::kGenotype] += watch.seconds();
}

std::unique_ptr<device::TileStages> TileCaller::load(device::Device& device, const Tile& tile,
                                                     output::WorkCounts& work) {
  const Stopwatch watch;
  loader_.start(tile);
  const bool is_for_device = context_->reads_on_device && !loader_.ref().empty();
  std::unique_ptr<device::TileStages> stages;
  if (is_for_device && !context_->realigns && &device == context_->device)
    stages = context_->reads->are_local_crams() ? read_cram_on(device, work) : read_bam_on(device, work);
  if (is_for_device) ++work[stages ? output::Count::kTilesReadOnDevice : output::Count::kTilesLeftToHost];
  if (!stages) {
    const reads::TileReads reads = loader_.decode_reads(work.reads);
    stages = start_stages(device, work);
    stages->take_reads(reads);
  }
  work[output::Stage::kLoad] += watch.seconds() - work[output::Stage::kDeviceWait];
  return stages;
}

std::unique_ptr<device::TileStages> TileCaller::start_stages(device::Device& device, output::WorkCounts& work) {
  const Stopwatch waiting;
  std::unique_ptr<device::TileStages> stages = device.start_tile(results_);
  work[output::Stage::kDeviceWait] += waiting.seconds();
  return stages;
}

std::unique_ptr<device::TileStages> TileCaller::read_bam_on(device::Device& device, output::WorkCounts& work) {
  load::BgzfLoader* blocks = loader_.compressed_reads();
  if (blocks == nullptr) return nullptr;
  std::unique_ptr<device::TileStages> stages = start_stages(device, work);
  load::BlockReader& reader = blocks->reader();
  const auto bytes = stages->take_bytes(reader.size(), [&](std::span<u8> room) { return reader.read(room); });
  const bool is_read =
      reader.has_read_all() && stages->read_bam(blocks->request(bytes), loader_.ref(), loader_.segments(), work.reads);
  return is_read ? std::move(stages) : nullptr;
}

std::unique_ptr<device::TileStages> TileCaller::read_cram_on(device::Device& device, output::WorkCounts& work) {
  const std::optional<cram::CramRequest> request = loader_.compressed_slices();
  if (!request) return nullptr;
  std::unique_ptr<device::TileStages> stages = start_stages(device, work);
  return stages->read_cram(*request, loader_.ref(), loader_.segments(), work.reads) ? std::move(stages) : nullptr;
}

void TileCaller::take_called(const Segment& segment, int sample, const Window& window,
                             const device::WindowResults& batch, int index, TileOutput& output) {
  const calls::CalledWindow& called = batch.called.windows[index];
  const WindowOutcome& outcome = batch.scored.result.outcomes[index];
  ScoredWindow place;
  place.contig = segment.contig;
  place.origin = window.ref.begin;
  place.ref = loader_.ref_of(window.segment).of(window.ref);
  place.events = outcome.events.of(batch.scored.result.events);
  batch.called.append_variants(place, called.vcf, records_.vcf);
  batch.called.append_variants(place, called.gvcf, records_.gvcf);
  ++output.work[output::Count::kWindowsGenotypedOnDevice];
  const pairhmm::WindowDetail detail{
      {}, {}, outcome.status, batch.scored.left_out[index], called.has_unexplained_reads};
  std::string limits = note_limits(window, detail, {}, output.work);
  if (!limits.empty() && segment.wants(window.owned))
    output.windows.push_back({{segment.contig, window.owned}, std::move(limits), {}, sample});
}

void TileCaller::genotype(const Segment& segment, const model::SampleRates& rates, int sample, const Window& window,
                          const pairhmm::ScoredBatch& batch, int index, TileOutput& output) {
  std::pair taken = scored_windows_.take(batch, index, window, segment.contig, loader_.ref_of(window.segment));
  ScoredWindow& scored = taken.first;
  const pairhmm::WindowDetail& detail = taken.second;
  if (observer_.scored) observer_.scored(sample, window, scored, detail, loader_.decoded_reads());
  const auto copies =
      scored.haplotypes.empty() ? model::CopyNumberEvidence() : finder_.copy_number(window, segment.contig);
  genotype::BudgetCuts cuts;
  context_->ploidies->each_stretch(segment.contig, window.owned, [&](Range part, std::span<const int> ploidies) {
    scored.owned = part.shifted(-scored.origin);
    const std::span<const records::ForcedSite> forced =
        records::forced_sites_in(context_->forced, segment.contig, part);
    const auto take = [&](genotype::WindowGenotypes& genotyped, Workspace& memory) {
      if (observer_.genotyped) observer_.genotyped(sample, *genotyped.window, genotyped);
      calls::make_records(memory, genotyped, context_->genotyper, forced, records_.vcf,
                          needs_gvcf_records(*context_) ? &records_.gvcf : nullptr, gvcf_detail(*context_));
    };
    const genotype::BudgetCuts part_cuts =
        genotyper_.call(scored, rates, {ploidies[sample], copies, size_of(forced)}, take);
    cuts = {cuts.site_by_site || part_cuts.site_by_site, cuts.alleles || part_cuts.alleles};
  });

  output::WindowOutput report{
      {segment.contig, window.owned}, note_limits(window, detail, cuts, output.work), {}, sample};
  if (!segment.wants(window.owned)) return;
  if (context_->realigns) report.rows = output::realign(scored, detail, loader_.decoded_reads());
  if (!report.limits.empty() || !report.rows.empty()) output.windows.push_back(std::move(report));
}

std::string TileCaller::note_limits(const Window& window, const pairhmm::WindowDetail& detail,
                                    genotype::BudgetCuts cuts, output::WorkCounts& work) {
  if (detail.status.capped || window.seeds_capped || cuts.alleles || detail.has_unexplained_reads)
    records_.unresolved.push_back(window.owned);
  return count_limits(window, detail, cuts, work);
}

}  // namespace plait::engine
