#include "src/commands/call/job.hpp"

#include <spdlog/spdlog.h>

#include "plait/error.hpp"
#include "src/engine/call_run.hpp"
#include "src/engine/shards.hpp"
#include "src/io/vcf/header.hpp"
#include "src/options/settings_header.hpp"
#include "src/output/model_header.hpp"

namespace plait::call {
namespace {

void check_outputs(const options::CallOptions& options, bool has_vcf) {
  const auto reject = [](const char* option, const char* cause, const char* remedy) {
    throw Error(Fault::kUsage, option, cause, remedy);
  };
  if (!has_vcf && options.gvcf.empty()) reject("plait call", "--output is required, or --gvcf", "Name a file to write");
  if (!has_vcf && options.max_mnp_distance > 0)
    reject("--max-mnp-distance", "a gVCF has no MNPs, since GenomicsDBImport refuses them",
           "Leave it out, or write a VCF too");
  if (!has_vcf && options.sites_only)
    reject("--sites-only", "a gVCF always has its sample", "Leave it out, or write a VCF too");
  if (options.model_only && !options.qc.empty()) reject("--qc", "--model-only calls nothing", "Leave one of them out");
  if (!options.haplotag.empty() && (options.model_only || options.no_phasing))
    reject("--haplotag", "it needs phased calls", "Leave out --no-phasing and --model-only");
  if (options.gvcf.empty() && options.bp_resolution) reject("--bp-resolution", "it is for a gVCF", "Add --gvcf");
  if (options.gvcf.empty() && options.floor_blocks) spdlog::info("--floor-blocks has no effect: a VCF has no blocks");
  if (options.bp_resolution && options.floor_blocks)
    spdlog::info("--floor-blocks has no effect: each base has its own record");
  engine::check_paths(options);
}

std::string header_of(const options::CallOptions& options, const engine::CallContext& context,
                      const output::VcfStyle& style) {
  const alignments::ReadFiles& reads = *context.reads;
  return vcf::kVcfHeaderStart + output::field_definitions(style, options.min_quality) +
         (style.gvcf && !options.bp_resolution ? output::band_lines(context.output.bands.bounds()) : "") +
         output::model_header_lines(context.model->learnt()) + options::settings_header_line(options) +
         vcf::vcf_header_end({reads.contigs(), reads.samples().first(style.sites_only ? 0 : reads.samples().size()),
                              options.reference, options.command_line});
}

}  // namespace

output::RunReport run_call(const options::CallOptions& options, const VariantCallback& on_variant) {
  check_outputs(options, !options.output.empty() || on_variant);
  engine::CallRun run(options);
  std::optional<vcf::VcfWriter> vcf;
  std::optional<vcf::VcfWriter> gvcf;
  std::vector<vcf::VcfWriter*> writers;
  const output::VcfStyle gvcf_style = run.setup().style(!options.gvcf.empty());
  if (!options.output.empty()) writers.push_back(&vcf.emplace(options.output, options.indexing));
  if (!options.gvcf.empty()) writers.push_back(&gvcf.emplace(options.gvcf, options.indexing));

  engine::CallContext& context = run.prepare();
  const auto start = [&](vcf::VcfWriter& writer, output::VcfStyle style) {
    writer.start(header_of(options, context, style), context.reads->contigs());
    style.encoding = writer.encoding();
    return style;
  };
  context.output.vcf = vcf ? std::optional(start(*vcf, run.setup().style(false))) : std::nullopt;
  if (gvcf) context.output.gvcf = start(*gvcf, gvcf_style);
  // A callback needs text lines and Variants from the tiles, so the output file is then encoded here instead.
  const output::VcfStyle file_style = context.output.vcf.value_or(output::VcfStyle());
  if (on_variant) context.output.vcf = run.setup().style(false);
  context.output.keeps_variants = on_variant != nullptr;
  const auto bytes = [&](Interval interval) { return context.reads->bytes(interval); };
  const RegionSet shard = engine::shard_of(run.wanted(), bytes, options.shard, options.shards);
  if (!options.model_only && options.shard > 0 && !shard.intervals().empty()) run.go_on_from(shard.intervals().front());
  run.call(options.model_only ? std::span<const Interval>() : shard.intervals(), [&](const engine::TileOutput& output) {
    vcf::VcfPacker packer(file_style.encoding);
    for (std::size_t index = 0; index < output.variants.size(); ++index) {
      const Variant& variant = output.variants[index];
      const Contig& contig = context.reads->contigs()[variant.contig];
      on_variant(variant, contig, output.vcf.record(index));
      packer.set_contig(contig.name);
      if (vcf) packer.add(output::record_of(variant, file_style));
    }
    if (vcf) on_variant ? vcf->write(packer.take()) : vcf->write(output.vcf);
    if (gvcf) gvcf->write(output.gvcf);
  });
  output::RunReport report = run.finish(writers);
  if (!options.model_only) output::log_summary(report);
  return report;
}

}  // namespace plait::call
