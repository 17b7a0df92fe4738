#include "src/commands/recall/job.hpp"

#include <spdlog/spdlog.h>

#include <filesystem>

#include "plait/error.hpp"
#include "src/commands/recall/patched_header.hpp"
#include "src/commands/recall/splicer.hpp"
#include "src/engine/call_run.hpp"
#include "src/engine/pipeline.hpp"
#include "src/io/files/patch_lock.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/vcf/header.hpp"
#include "src/options/settings_header.hpp"
#include "src/output/model_header.hpp"

namespace plait::recall {
namespace {

bool has_line(const vcf::VcfReader& file, std::string_view prefix) {
  return std::ranges::any_of(file.meta_lines(), [&](const std::string& line) { return line.starts_with(prefix); });
}

void take_over_settings(const vcf::VcfReader& old, RecallOptions& options) {
  options::read_settings(options.old_file, old.meta_lines(), options.chosen, options);
  for (const auto& [name, path] :
       {std::pair("alleles", options.alleles), {"dbsnp", options.dbsnp}, {"ploidy-regions", options.ploidy_regions}}) {
    if (std::error_code ignored;
        path.empty() || options.chosen.contains(name) || std::filesystem::exists(path, ignored))
      continue;
    throw Error(Fault::kInput, options.old_file,
                fmt::format("it was called with --{} {}, which {}", name, path,
                            files::is_url(path) ? "is opened only if the command line has it" : "is not there now"),
                fmt::format("Give --{0} with its present path, or --{0} '' to do without", name));
  }
  if (old.samples().empty() || options.sites_only) {
    throw Error(Fault::kUsage, options.old_file, "a file of sites alone cannot be patched",
                "Give one with its samples' columns, and leave out --sites-only");
  }
  if (std::error_code ignored; std::filesystem::equivalent(options.model, options.old_file, ignored))
    options.model.clear();
  engine::check_paths(options, {options.diff});
  files::require_no_overwrite(std::array{options.old_file},
                              std::array{options.diff, options.stats, options.capped_windows, options.bam_output});
  if (options.model.empty() && output::has_model(old.meta_lines())) options.model = options.old_file;
}

/// For each sample column of the file, the index of that sample among the reads' samples.
std::vector<int> columns_of(const std::string& path, std::span<const std::string> old,
                            const alignments::ReadFiles& reads) {
  if (!std::ranges::is_permutation(old, reads.samples())) {
    throw Error(
        Fault::kInput, path,
        fmt::format("it is of {}, but the reads are of {}", fmt::join(old, ", "), fmt::join(reads.samples(), ", ")),
        "Give the reads of its samples; --sample-name chooses one of several, or names reads that have no SM");
  }
  std::vector<int> columns;
  for (const std::string& sample : old)
    columns.push_back(static_cast<int>(std::ranges::find(reads.samples(), sample) - reads.samples().begin()));
  return columns;
}

/// Calls the edges of the regions, and widens them over new records that cross an edge and would overlap old ones.
RegionSet with_new_deletions(const engine::CallRun& run, engine::CallContext context, const RegionSet& regions) {
  const std::span<const Contig> contigs = context.reads->contigs();
  const RegionSet edges = regions.padded(kMaxIndelLength + 1, contigs)
                              .within(regions.complement(contigs).padded(kMaxIndelLength + 1, contigs));
  context.output.written = &edges;
  context.realigns = false;
  const std::vector<Tile> tiles = run.plan(edges.intervals());
  std::vector<Interval> wider = regions.intervals();
  engine::run_pipeline(tiles, context, run.setup().threads(), [&](const engine::TileOutput& output) {
    for (const Variant& record : output.variants) {
      if (regions.overlaps(record.contig, {record.pos, record.end()}))
        wider.push_back({record.contig, {record.pos, record.end()}});
    }
  });
  return RegionSet::union_of(std::move(wider));
}

void log_widening(const RegionSet& asked, const RegionSet& widened, std::span<const Contig> contigs) {
  constexpr int kListed = 10;
  int count = 0;
  const RegionSet added = widened.within(asked.complement(contigs));
  for (const Interval& region : widened.intervals()) {
    if (added.overlaps(region.contig, region.range) && ++count <= kListed)
      spdlog::info("widened a region to {}, the edges of blocks, deletions and phase sets",
                   region_name(contigs[region.contig], region.range));
  }
  if (count > kListed) spdlog::info("widened {} regions in all, by {} bases", count, added.bases());
}

/// The header lines that the new records need.
std::string needed_lines(const RecallOptions& options, const vcf::VcfReader& old, const engine::CallContext& context,
                         const output::VcfStyle& style) {
  std::string lines = output::field_definitions(style, options.min_quality);
  const model::LearntModel& model = context.model->learnt();
  lines +=
      output::has_model(old.meta_lines()) ? output::profile_header_lines(model) : output::model_header_lines(model);
  // A header that declares contigs need not have them all, but one that declares none must not get only some.
  if (!has_line(old, "##contig=")) {
    for (const Contig& contig : context.reference->contigs()) lines += vcf::contig_line(contig);
  }
  for (int last = -1; const Interval& region : context.output.written->intervals()) {
    if (std::exchange(last, region.contig) != region.contig)
      lines += vcf::contig_line(context.reads->contigs()[region.contig]);
  }
  return lines;
}

}  // namespace

RecallReport run_recall(RecallOptions options) {
  if (files::is_pipe(options.old_file)) {
    throw Error(Fault::kUsage, options.old_file, "the old calls are read twice, so they cannot come from a pipe",
                "Save them to a file");
  }
  files::require_usable(std::array{options.old_file}, {});
  const files::PatchLock lock(options.old_file, options.output);
  const vcf::VcfReader header(options.old_file);
  take_over_settings(header, options);
  engine::CallRun run(options);
  const std::span<const Contig> contigs = run.setup().reads().contigs();
  const std::vector<int> columns = columns_of(options.old_file, header.samples(), run.setup().reads());
  vcf::VcfWriter writer(options.output, options.indexing);
  std::optional<files::PendingFile> diff;
  if (!options.diff.empty()) diff.emplace(options.diff);

  OldFile old = read_old_file(options.old_file, run.wanted(), contigs, run.setup().reference());
  output::VcfStyle style = run.setup().style(old.is_gvcf);
  style.columns = columns;
  if (!old.non_ref_symbol.empty()) style.blocks.non_ref_symbol = old.non_ref_symbol;
  if (!options.chosen.contains("bp-resolution"))
    style.blocks.each_base = !old.has_blocks && !has_line(header, "##GVCFBlock");
  engine::CallContext& context = run.prepare();
  context.output.keeps_variants = true;
  context.output.vcf.reset();
  output::VcfStyle& tile_style = (old.is_gvcf ? context.output.gvcf : context.output.vcf).emplace(style);
  for (RegionSet wider = with_new_deletions(run, context, old.regions); wider.intervals() != old.regions.intervals();
       wider = with_new_deletions(run, context, old.regions)) {
    old = read_old_file(options.old_file, wider, contigs, run.setup().reference());
  }
  log_widening(run.wanted(), old.regions, contigs);
  context.output.written = &old.regions;

  const std::vector<Interval> regions = old.regions_in_file_order(contigs);
  std::vector<std::string> region_names;
  region_names.reserve(regions.size());
  for (const Interval& region : regions) region_names.push_back(region_name(contigs[region.contig], region.range));
  const std::string recall_header =
      patched_header(header, needed_lines(options, header, context, style), region_names, options.command_line);
  writer.start(recall_header, context.reference->contigs());
  // The splicer compresses, since it puts old records between the new ones.
  tile_style.encoding = {false, writer.encoding().bcf};
  Changes changes(header.samples(), columns);
  Splicer splicer(options.old_file, old, contigs, writer, changes);
  run.call(regions, [&](const engine::TileOutput& output) {
    splicer.add(old.is_gvcf ? output.gvcf : output.vcf, output.variants);
  });
  splicer.finish();
  if (diff) diff->write(changes.table());
  lock.require_unchanged();
  RecallReport report{run.finish(std::array{&writer}), std::move(region_names), changes.summary()};
  if (diff) diff->commit();
  return report;
}

}  // namespace plait::recall
