#include "src/commands/call/job.hpp"

#include <spdlog/spdlog.h>

#include "plait/error.hpp"
#include "src/engine/call_run.hpp"
#include "src/engine/shards.hpp"
#include "src/options/settings_header.hpp"
#include "src/output/model_header.hpp"

namespace plait {
namespace {

void check_outputs(const CallOptions& options, bool has_vcf) {
  const auto refuse = [](const char* option, const char* cause, const char* remedy) {
    throw Error(Fault::kUsage, option, cause, remedy);
  };
  if (!has_vcf && options.gvcf.empty()) refuse("plait call", "--output is required, or --gvcf", "Name a file to write");
  if (!has_vcf && options.max_mnp_distance > 0)
    refuse("--max-mnp-distance", "a gVCF has no MNPs, since GenomicsDBImport refuses them",
           "Leave it out, or write a VCF too");
  if (!has_vcf && options.sites_only)
    refuse("--sites-only", "a gVCF always has its sample", "Leave it out, or write a VCF too");
  if (options.gvcf.empty() && options.bp_resolution) refuse("--bp-resolution", "it is for a gVCF", "Add --gvcf");
  if (options.gvcf.empty() && options.floor_blocks) spdlog::info("--floor-blocks has no effect: a VCF has no blocks");
  if (options.bp_resolution && options.floor_blocks)
    spdlog::info("--floor-blocks has no effect: each base has its own record");
  check_paths(options);
}

std::string header_of(const CallOptions& options, const CallContext& context, const VcfStyle& style) {
  const ReadFiles& reads = *context.reads;
  return kVcfHeaderStart + field_definitions(style, options.min_quality) +
         (style.gvcf && !options.bp_resolution ? band_lines(context.output.bands.bounds()) : "") +
         model_header_lines(context.model->learnt()) + settings_header_line(options) +
         vcf_header_end({reads.contigs(), reads.samples().first(style.sites_only ? 0 : reads.samples().size()),
                         options.reference, options.command_line});
}

}  // namespace

RunReport run_call(const CallOptions& options, const LineCallback& on_lines) {
  check_outputs(options, !options.output.empty() || on_lines);
  CallRun run(options);
  std::optional<VcfWriter> vcf;
  std::optional<VcfWriter> gvcf;
  std::vector<VcfWriter*> writers;
  const VcfStyle gvcf_style = run.setup().style(!options.gvcf.empty());
  if (!options.output.empty()) writers.push_back(&vcf.emplace(options.output, run.setup().threads(), options.indexing));
  if (!options.gvcf.empty()) writers.push_back(&gvcf.emplace(options.gvcf, run.setup().threads(), options.indexing));

  CallContext& context = run.prepare();
  const auto start = [&](VcfWriter& writer, VcfStyle style) {
    style.compressed = writer.compresses();
    writer.start(header_of(options, context, style));
    return style;
  };
  context.output.vcf = vcf ? std::optional(start(*vcf, run.setup().style(false))) : std::nullopt;
  if (gvcf) context.output.gvcf = start(*gvcf, gvcf_style);
  if (on_lines) context.output.vcf = run.setup().style(false);
  const auto bytes = [&](Interval interval) { return context.reads->bytes(interval); };
  const RegionSet shard = shard_of(run.wanted(), bytes, options.shard, options.shards);
  run.call(options.model_only ? std::span<const Interval>() : shard.intervals(), [&](const TileOutput& output) {
    if (on_lines) on_lines(output.vcf.bytes);
    if (vcf && on_lines) vcf->write(vcf->pack(output.vcf.bytes));
    if (vcf && !on_lines) vcf->write(output.vcf);
    if (gvcf) gvcf->write(output.gvcf);
  });
  return run.finish(writers);
}

}  // namespace plait
