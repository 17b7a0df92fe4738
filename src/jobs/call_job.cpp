#include "src/jobs/call_job.hpp"

#include "plait/detail/stopwatch.hpp"
#include "src/io/model_header.hpp"
#include "src/io/vcf_text.hpp"
#include "src/io/vcf_writer.hpp"
#include "src/jobs/window_files.hpp"
#include "src/regions/intervals.hpp"
#include "src/regions/region_set.hpp"
#include "src/schedule/pipeline.hpp"
#include "src/schedule/resources.hpp"
#include "src/schedule/tile_planner.hpp"

namespace plait {
namespace {

/// A card needs thousands of windows in a batch; a CPU does better with a tile that stays in its cache.
TileSizes tile_sizes(const CallOptions& options, const Device& device, int threads) {
  constexpr u64 kMegabyte = 1 << 20;
  if (device.is_gpu()) return {threads, 4 * kMegabyte, 16 * kMegabyte, options.tile_size};
  return {threads, kMegabyte / 2, 8 * kMegabyte, options.tile_size};
}

/// As in GATK, the padding widens what is excluded too.
std::vector<Interval> wanted_regions(const CallOptions& options, std::span<const Contig> contigs) {
  const auto regions = [&](std::span<const std::string> arguments, const char* flag) {
    return RegionSet(parse_intervals(arguments, contigs, {.flag = flag, .padding = options.padding}));
  };
  const RegionSet wanted = regions(options.regions, "-L");
  return (options.excluded.empty() ? wanted : wanted.within(regions(options.excluded, "-XL").complement(contigs)))
      .intervals();
}

}  // namespace

RunReport run_call(const CallOptions& options) {
  const Stopwatch clock;
  std::vector<std::string> inputs = options.input_files();
  for (const auto* more : {&options.regions, &options.excluded})
    inputs.insert(inputs.end(), more->begin(), more->end());
  std::vector outputs = {options.output,     options.stats,           options.capped_windows,
                         options.bam_output, options.output + ".tbi", options.output + ".csi"};
  if (!options.bam_output.empty())
    outputs.insert(outputs.end(), {options.bam_output + ".bai", options.bam_output + ".csi"});
  refuse_to_overwrite(inputs, outputs);
  CallSetup setup(options);
  const ReadFiles& reads = setup.reads();
  const std::vector<Interval> wanted = wanted_regions(options, reads.contigs());
  setup.match_contigs(wanted);

  RunReport report;
  report.threads = setup.threads();
  VcfWriter writer(options.output, report.threads);
  std::optional<PendingFile> stats;
  if (!options.stats.empty()) stats.emplace(options.stats);
  WindowFiles window_files(reads, options.capped_windows, options.bam_output, options.command_line);

  const Stopwatch preparing;
  CallContext context = setup.prepare();
  const double seconds_preparing = preparing.seconds();
  context.realigns = !options.bam_output.empty();
  report.on_gpu = context.device->is_gpu();
  report.device_name = context.device->name();
  writer.start(vcf_header({reads.contigs(), reads.samples(), options.reference, options.command_line},
                          context.genotyper.min_quality, model_header_lines(context.model->learnt())));

  const std::vector<Tile> tiles = plan_tiles(
      wanted, [&](Interval interval) { return reads.bytes(interval); },
      tile_sizes(options, *context.device, report.threads));
  report.tiles = tiles.size();
  report.work = run_pipeline(tiles, context, report.threads, [&](const TileOutput& output) {
    writer.write(output.vcf_lines);
    window_files.write(output.windows);
  });
  const Stopwatch closing;
  window_files.close();
  writer.finish();
  window_files.commit();
  report.work[Stage::kWrite] += closing.seconds();
  report.work[Stage::kLearn] = seconds_preparing;

  report.wall_seconds = clock.seconds();
  report.peak_host_bytes = peak_host_memory_bytes();
  report.peak_device_bytes = context.device->peak_memory_bytes();
  if (stats) {
    stats->write(to_json(report));
    stats->commit();
  }
  return report;
}

}  // namespace plait
