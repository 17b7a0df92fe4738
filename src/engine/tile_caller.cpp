#include "src/engine/tile_caller.hpp"

#include "plait/detail/base/stopwatch.hpp"
#include "src/engine/cohort_cells.hpp"
#include "src/engine/low_fractions.hpp"
#include "src/engine/tile_planner.hpp"

namespace plait::engine {
namespace {

void count_gpu_work(const device::Device& device, output::WorkCounts& work) {
  if (!device.is_gpu()) return;
  work[output::Count::kGpuWindows] = work[output::Count::kWindows];
  work[output::Count::kGpuCells] = work[output::Count::kCells] - work[output::Count::kRedoneCells];
}

}  // namespace

// A segment also spans the gaps between its pieces, which the planner does not count.
static_assert((3 * kMaxTileBases) + (2 * kReferenceHalo) <= reads::kMaxTileReference);

void rename_sets(std::span<const phase::Renaming> renamings, int sample, SegmentRecords& records) {
  phase::rename_sets(renamings, sample, records.vcf);
  phase::rename_sets(renamings, sample, records.gvcf);
  phase::rename_sets(renamings, records.phases[sample].read_sides);
}

TileCaller::TileCaller(const CallContext& context, threads::Cores* cores, WindowObserver observer)
    : context_(&context),
      cores_(cores),
      source_(context),
      caller_(context, source_.loader(), cores, std::move(observer)),
      set_finder_(context),
      writer_(context, source_.loader(), cores) {}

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

void TileCaller::pack(TileOutput& output) {
  const threads::Busy busy(cores_);
  const Stopwatch watch;
  writer_.pack_waiting(output);
  output.work[output::Stage::kWrite] += watch.seconds();
}

TileOutput TileCaller::call_on(device::Device& device, const Tile& tile) {
  if (context_->cohort != nullptr) return call_cohort_on(device, tile);
  TileOutput output;
  output.bytes = tile.bytes;
  output::WorkCounts& work = output.work;
  const Tile loaded = tiles::with_phase_context(tile, *context_);
  std::unique_ptr<device::TileStages> stages = source_.load(device, loaded, work);
  caller_.score(device, tile, loaded, 0, *stages, work);
  survey(tile, 0, *stages, output);
  auto tested = test_tile_alleles(*context_, tile, source_.loader(), *stages);
  // Only a gVCF and force-called sites need the reads again. Otherwise another tile can have the GPU's memory now.
  if (!context_->output.gvcf && context_->forced.empty()) stages.reset();

  const threads::Busy busy(cores_);
  for (int index = 0; index < size_of(tile.segments); ++index) {
    SegmentRecords records = caller_.call_segment(index, output.windows, work);
    records.tested = std::move(tested[index]);
    write(tile, index, stages.get(), std::move(records), output);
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
  const Tile loaded = tiles::with_phase_context(whole, *context_);
  std::unique_ptr<device::TileStages> stages = source_.load(device, loaded, work);
  load::TileLoader& loader = source_.loader();
  std::vector<CohortCells> segments;
  segments.reserve(tile.segments.size());
  for (int index = 0; index < size_of(tile.segments); ++index)
    segments.emplace_back(*context_, tile.segments[index], loader.ref_of(index));
  for (int sample = 0; sample < samples; ++sample) {
    stages->choose_sample(sample, samples, loader.segments());
    caller_.score(device, whole, loaded, sample, *stages, work);
    survey(tile, sample, *stages, output);
    const threads::Busy busy(cores_);
    for (int index = 0; index < size_of(segments); ++index) {
      segments[index].add_records(caller_.call_segment(index, output.windows, work));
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
    stages->choose_sample(sample, samples, loader.segments());
    for (int index = 0; index < size_of(segments); ++index) {
      const Range range = segments[index].counted();
      const bool has_counts = !range.empty() && loader.segments()[index].reads.count > 0;
      segments[index].add_counts(sample,
                                 has_counts ? stages->ref_counts({index, range, context_->model->contamination(sample)})
                                            : std::span<const RefConfidenceCounts>());
    }
  }
  auto tested = test_tile_alleles(*context_, tile, loader, *stages);
  stages.reset();
  const threads::Busy busy(cores_);
  for (int index = 0; index < size_of(segments); ++index) {
    SegmentRecords records{
        segments[index].genotype(work), {}, {}, std::move(tested[index]), segments[index].take_phases()};
    work[output::Stage::kGenotype] += watch.lap();
    write(tile, index, nullptr, std::move(records), output);
    watch.lap();
  }
  count_gpu_work(device, work);
  return output;
}

void TileCaller::survey(const Tile& tile, int sample, device::TileStages& stages, TileOutput& output) {
  if (context_->output.qc == nullptr) return;
  const Stopwatch watch;
  const std::size_t samples = context_->reads->samples().size();
  output.surveys.resize(tile.segments.size() * samples);
  for (int index = 0; index < size_of(tile.segments); ++index) {
    qc::SegmentSurvey& own = output.surveys[(index * samples) + sample] = {*context_->output.qc, *context_->ploidies,
                                                                           tile.segments[index], sample};
    if (source_.loader().segments()[index].ref.count > 0) {
      own.count_reads(stages, index, *context_->model);
    } else {
      own.count_nothing(source_.loader().fetch_ref(index));
    }
  }
  output.work[output::Stage::kEvidence] += watch.seconds();
}

void TileCaller::write(const Tile& tile, int index, device::TileStages* stages, SegmentRecords records,
                       TileOutput& output) {
  Stopwatch watch;
  const Segment& segment = tile.segments[index];
  for (int sample = 0; sample < size_of(records.phases); ++sample) {
    phase::SegmentPhase& phase = records.phases[sample];
    // A cohort's samples are called in whole cells.
    std::erase_if(phase.read_sides,
                  [&](const phase::ReadSide& side) { return !segment.wants({side.pos, side.pos + 1}); });
    if (context_->phase_rules(sample).has_long_reads) continue;
    const auto is_needed = [&](int set) {
      const auto is_in_set = [&](const Variant& record) {
        return record.samples[sample].phase_set == set && segment.wants({record.pos, record.end()});
      };
      return std::ranges::any_of(records.vcf, is_in_set) || std::ranges::any_of(records.gvcf, is_in_set) ||
             std::ranges::count(phase.read_sides, set, &phase::ReadSide::set) > 0;
    };
    rename_sets(set_finder_.true_names(phase, sample, is_needed), sample, records);
    phase.sets.clear();
    phase.groups.clear();
  }
  output.work[output::Stage::kGenotype] += watch.lap();
  writer_.write(segment, index, stages, std::move(records), output);
  if (index + 1 == size_of(tile.segments)) writer_.flush(output);
  output.work[output::Stage::kWrite] += watch.lap();
}

}  // namespace plait::engine
