#include "src/jobs/call_job.hpp"

#include <spdlog/spdlog.h>

#include <map>

#include "gpu/cuda_device.hpp"
#include "plait/detail/stopwatch.hpp"
#include "plait/error.hpp"
#include "src/backend/cpu_device.hpp"
#include "src/io/vcf_text.hpp"
#include "src/regions/intervals.hpp"
#include "src/schedule/pipeline.hpp"
#include "src/schedule/resources.hpp"
#include "src/schedule/tile_planner.hpp"

namespace plait {
namespace {

/// Shared contigs must have one length, and the reference must have every wanted contig that has reads.
void match_contigs(const AlignmentFile& reads, const Reference& reference, std::span<const Interval> wanted) {
  const std::vector<Contig>& known = reference.contigs();
  std::map<std::string_view, int> lengths;
  for (const Contig& contig : known) lengths[contig.name] = contig.length;
  for (const Contig& contig : reads.contigs()) {
    if (!lengths.contains(contig.name) || lengths[contig.name] == contig.length) continue;
    throw Error(Fault::kInput, reference.path(),
                fmt::format("contig {} has {} bases here but {} in {}", contig.name, lengths[contig.name],
                            contig.length, reads.path()),
                "Give the build of the reference that the reads were aligned to");
  }
  for (const Interval& interval : wanted) {
    const Contig& contig = reads.contigs()[interval.contig];
    if (lengths.contains(contig.name) || reads.bytes({interval.contig, {0, contig.length}}) == 0) continue;
    throw Error(Fault::kInput, reference.path(),
                fmt::format("it has no contig '{}', on which {} has reads; its first is '{}'", contig.name,
                            reads.path(), known.empty() ? "" : known.front().name),
                "Give the reference that the reads were aligned to, or leave the contig out with -L");
  }
}

std::unique_ptr<Device> open_device(DeviceChoice choice) {
  if (choice == DeviceChoice::kCpu) return open_cpu_device();
  try {
    return gpu::open_cuda_device();
  } catch (const Error& error) {
    if (choice == DeviceChoice::kGpu) throw;
    spdlog::info("--device auto found no usable {}", error.what());
    return open_cpu_device();
  }
}

/// A card needs thousands of windows in a batch; a CPU does better with a tile that stays in its cache.
TileSizes tile_sizes(const CallOptions& options, const Device& device, int threads) {
  constexpr u64 kMegabyte = 1 << 20;
  if (device.is_gpu()) return {threads, 4 * kMegabyte, 16 * kMegabyte, options.tile_size};
  return {threads, kMegabyte / 2, 8 * kMegabyte, options.tile_size};
}

}  // namespace

RunReport run_call(const CallOptions& options) {
  const Stopwatch clock;
  std::vector<std::string> inputs = options.regions;
  inputs.insert(inputs.end(), {options.reads, options.reference});
  refuse_to_overwrite(inputs, std::array{options.output, options.stats});
  const AlignmentFile reads(options.reads);
  const std::vector<Interval> wanted = parse_intervals(options.regions, reads.contigs());
  const Reference reference(options.reference);
  match_contigs(reads, reference, wanted);

  RunReport report;
  report.threads = options.threads > 0 ? options.threads : allowed_cpus();
  CallContext context;
  context.reads = &reads;
  context.reference = &reference;
  context.genotyper.samples = size_of(reads.samples());
  context.assembly.max_haplotypes = context.genotyper.samples > 1 ? kMaxHaplotypes : context.assembly.max_haplotypes;

  const VcfDescription description{reads.contigs(), reads.samples(), options.reference, options.command_line};
  VcfWriter writer(options.output, vcf_header(description, context.genotyper.min_quality), report.threads);
  std::optional<PendingFile> stats;
  if (!options.stats.empty()) stats.emplace(options.stats);

  const std::unique_ptr<Device> device = open_device(options.device);
  context.device = device.get();
  report.on_gpu = device->is_gpu();
  report.device_name = device->name();
  spdlog::info("calling on {} with {} threads", report.device_name, report.threads);

  const std::vector<Tile> tiles = plan_tiles(
      wanted, [&](Interval interval) { return reads.bytes(interval); }, tile_sizes(options, *device, report.threads));
  report.tiles = tiles.size();
  report.work = run_pipeline(tiles, context, report.threads, writer);
  const Stopwatch closing;
  writer.finish();
  report.work[Stage::kWrite] += closing.seconds();

  report.wall_seconds = clock.seconds();
  report.peak_host_bytes = peak_host_memory_bytes();
  report.peak_device_bytes = device->peak_memory_bytes();
  if (stats) {
    stats->write(to_json(report));
    stats->commit();
  }
  return report;
}

}  // namespace plait
