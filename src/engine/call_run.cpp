#include "src/engine/call_run.hpp"

#include "src/engine/pipeline.hpp"
#include "src/engine/tile_planner.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/vcf/header.hpp"
#include "src/load/reference_checks.hpp"
#include "src/options/settings_header.hpp"
#include "src/threads/resources.hpp"

namespace plait::engine {
namespace {

RegionSet on_the_reference(const RegionSet& chosen, const CallSetup& setup) {
  const std::span<const Contig> contigs = setup.reads().contigs();
  std::vector<Interval> intervals = chosen.intervals();
  load::require_contigs(setup.reference(), setup.reads(), intervals);
  std::erase_if(intervals,
                [&](const Interval& interval) { return !setup.reference().has(contigs[interval.contig].name); });
  return RegionSet(std::move(intervals));
}

}  // namespace

void check_paths(const options::CallOptions& options, std::vector<std::string> outputs) {
  outputs.insert(outputs.end(), {options.stats, options.capped_windows});
  std::vector<std::string> named = outputs;
  named.insert(named.end(), {options.bam_output, options.haplotag});
  outputs.insert(outputs.end(), {options.output, options.gvcf, options.bam_output, options.haplotag});
  for (const std::string& path : {options.output, options.gvcf, options.bam_output, options.haplotag}) {
    if (!path.empty() && !files::is_stream(path))
      outputs.insert(outputs.end(), {path + ".tbi", path + ".csi", path + ".idx", path + ".bai"});
  }
  files::require_no_overwrite(options.possible_input_files(), outputs);
  files::require_usable(options.input_files(), named);
  for (const std::string& path : {options.output, options.gvcf}) {
    if (!path.empty()) vcf::VcfWriter(path, options.indexing);
  }
}

CallRun::CallRun(const options::CallOptions& options)
    : options_(&options),
      setup_(options,
             [&](const std::string& path, std::span<const Contig> contigs) {
               vcf::require_vcf_names(path, contigs);
               if (!std::exchange(has_regions_, true)) read_regions(contigs);
             }),
      window_files_(setup_.reads(), options.capped_windows, options.bam_output, !options.no_bam_index,
                    options.command_line) {
  wanted_ = on_the_reference(wanted_, setup_);
  if (!options.qc.empty()) check_paths(options, qc::possible_paths(options.qc, setup_.reads().samples()));
  if (!options.stats.empty()) stats_.emplace(options.stats);
  if (!options.haplotag.empty())
    haplotagger_.emplace(options.haplotag, setup_.reads(), setup_.reference().indexed_path(), options,
                         setup_.threads());
  report_.threads = setup_.threads();
  report_.samples.assign(setup_.reads().samples().begin(), setup_.reads().samples().end());
}

void CallRun::read_regions(std::span<const Contig> contigs) {
  wanted_ = chosen_regions(*options_, contigs, "the reads' header",
                           [&](Interval interval, std::string_view name, const std::string& /*place*/) {
                             if (!options_->qc.empty()) targets_.push_back({interval, std::string(name)});
                           });
}

void CallRun::start_qc() {
  const alignments::ReadFiles& reads = setup_.reads();
  qc::Results results{options_->command_line,
                      options::settings_header_line(*options_),
                      qc::make_plan(reads.contigs(), wanted_, std::move(targets_)),
                      {}};
  for (int sample = 0; sample < size_of(reads.samples()); ++sample) {
    qc::SampleResults& own = results.samples.emplace_back(qc::SampleResults{
        reads.samples()[sample], {}, context_.model->learnt().samples[sample].checks, setup_.findings()[sample], {}});
    for (const LibraryName& name : std::ranges::equal_range(reads.libraries(), own.name, {}, &LibraryName::sample))
      own.libraries.push_back(name.library.empty() ? "unnamed" : name.library);
  }
  const auto shard = options_->is_shard ? std::optional(qc::Shard{options_->shard, options_->shards}) : std::nullopt;
  context_.output.qc = &qc_.emplace(options_->qc, std::move(results), shard).plan();
  context_.rules.lists_dropped = true;
}

// A run without regions loses no read, unless a CRAM file needs a contig that the reference lacks.
void CallRun::start_haplotags(std::span<const Interval> called) {
  if (!haplotagger_) return;
  const alignments::ReadFiles& reads = setup_.reads();
  const bool is_whole = options_->regions.empty() && options_->excluded.empty() && options_->shards == 1;
  bool has_cram = false;
  for (int file = 0; file < reads.size(); ++file) has_cram = has_cram || reads.file(file).is_cram();
  std::vector<Interval> intervals(called.begin(), called.end());
  if (is_whole && !has_cram) intervals = RegionSet(std::vector<Interval>()).complement(reads.contigs()).intervals();
  haplotagger_->start(std::move(intervals), is_whole, context_.rules);
}

CallContext& CallRun::prepare() {
  const Stopwatch watch;
  if (const std::optional<Error> error = setup_.unusable_file()) throw Error(*error);
  context_ = setup_.prepare();
  context_.realigns = !options_->bam_output.empty();
  context_.output.written = &wanted_;
  context_.output.keeps_read_sides = haplotagger_.has_value();
  if (!options_->qc.empty()) start_qc();
  report_.work[output::Stage::kLearn] = watch.seconds();
  report_.on_gpu = context_.device->is_gpu();
  report_.device_name = context_.device->name();
  return context_;
}

std::vector<Tile> CallRun::plan(std::span<const Interval> intervals) const {
  constexpr u64 kMegabyte = 1 << 20;
  const OutputRules& output = context_.output;
  // A GPU needs thousands of windows in a batch; a CPU does better with a tile that stays in its cache.
  // A GPU has as many tiles at once with few threads as with this many.
  constexpr int kGpuThreads = 16;
  TileSizes sizes{report_.on_gpu ? kGpuThreads : report_.threads, report_.on_gpu ? 4 * kMegabyte : kMegabyte / 2,
                  (report_.on_gpu ? 16 : 8) * kMegabyte, options_->tile_size};
  // A GPU takes about as long for many CRAM slices or slow windows as for one, so a tile gets as many as its memory
  // holds. A gVCF or a cohort of so much BAM would fill the host's memory.
  if (context_.reads_on_device && (setup_.reads().are_local_crams() || (!output.gvcf && context_.cohort == nullptr))) {
    constexpr u64 kMemoryPerByte = 28;
    sizes.max_bytes = std::max<u64>(sizes.max_bytes, context_.device->tile_memory_bytes() / kMemoryPerByte);
  }
  if (const auto rules = phase::PhaseRules::of(setup_.reads().platforms()); rules.has_long_reads) {
    sizes.context = rules.reach + rules.cell;
    if (!report_.on_gpu) sizes.max_bytes *= 2;
  }
  // Each sample of a cohort is a batch of its own. A larger tile would take too much memory.
  constexpr u64 kMostSamplesToScale = 4;
  for (u64* size : {&sizes.min_bytes, &sizes.max_bytes})
    *size *= std::min<u64>(report_.samples.size(), kMostSamplesToScale);
  if (output.gvcf || qc_ || context_.cohort != nullptr)
    sizes.fixed_bases = (sizes.fixed_bases + kTileGrid - 1) / kTileGrid * kTileGrid;
  // Records that are written even without reads also count towards a tile's size.
  constexpr u64 kBytesPerLine = 16;
  const auto bytes = [&](Interval interval) {
    u64 lines = records::forced_sites_in(context_.forced, interval.contig, interval.range).size();
    if (output.gvcf || qc_)
      lines += 1 + (interval.range.length() / (output.gvcf && output.gvcf->blocks.each_base ? 1 : kTileGrid));
    return setup_.reads().bytes(interval) + (kBytesPerLine * lines);
  };
  return plan_tiles(intervals, bytes, sizes);
}

void CallRun::call(std::span<const Interval> intervals, const std::function<void(const TileOutput&)>& write) {
  const std::vector<Tile> tiles = plan(intervals);
  report_.tiles += tiles.size();
  start_haplotags(intervals);
  const auto write_all = [&](const TileOutput& output) {
    write(output);
    window_files_.write(output.windows);
    if (haplotagger_) haplotagger_->add(output);
    for (const qc::SegmentSurvey& survey : output.surveys) qc_->add(survey);
  };
  report_.work += run_pipeline(tiles, context_, report_.threads, write_all, joiners_);
}

void CallRun::go_on_from(Interval start) {
  constexpr i64 kGrowth = 4;
  if (!context_.joins_tiles()) return;
  CallContext context = context_;
  context.output = OutputRules();
  context.realigns = false;
  context.low_fractions = {};
  const phase::PhaseRules rules = phase::PhaseRules::of(setup_.reads().platforms());
  const int recent = start.range.begin - rules.reach - (2 * rules.cell);
  for (i64 span = kGrowth * (start.range.begin - recent);; span *= kGrowth) {
    const auto first = static_cast<int>(std::max<i64>(0, start.range.begin - span) / rules.cell * rules.cell);
    joiners_.assign(report_.samples.size(), {});
    if (first == start.range.begin) return;
    const RegionSet before = wanted_.within(RegionSet(std::vector{Interval{start.contig, {first, start.range.begin}}}));
    run_pipeline(plan(before.intervals()), context, report_.threads, [](const TileOutput&) {}, joiners_);
    if (first == 0 || std::ranges::none_of(joiners_, [&](const auto& own) {
          return own.lacks_a_start(first + kMaxWindowLength, recent);
        }))
      return;
  }
}

output::RunReport CallRun::finish(std::span<vcf::VcfWriter* const> writers) {
  const Stopwatch closing;
  window_files_.close();
  if (haplotagger_) haplotagger_->close();
  if (qc_) qc_->close();
  for (vcf::VcfWriter* writer : writers) writer->close();
  report_.work[output::Stage::kWrite] += closing.seconds();
  report_.wall_seconds = clock_.seconds();
  report_.peak_host_bytes = threads::peak_host_memory_bytes();
  report_.peak_device_bytes = context_.device->peak_memory_bytes();
  if (stats_) stats_->write(output::to_json(report_));
  const files::DeferSignals together;
  for (vcf::VcfWriter* writer : writers) writer->commit();
  window_files_.commit();
  if (haplotagger_) haplotagger_->commit();
  if (qc_) qc_->commit();
  if (stats_) stats_->commit();
  return report_;
}

}  // namespace plait::engine
