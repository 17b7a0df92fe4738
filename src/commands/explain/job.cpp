#include "src/commands/explain/job.hpp"

#include <spdlog/spdlog.h>

#include "src/commands/explain/graph_dot.hpp"
#include "src/commands/explain/story.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/output/run_report.hpp"

namespace plait::explain {
namespace {

constexpr const char* kGiveASite = "Add CONTIG:POS or CONTIG:POS:REF:ALT";

/// The site that `-L` stands for.
std::string only_base_of(std::span<const std::string> regions, std::span<const Contig> contigs) {
  const RegionSet chosen(regions::parse_intervals(regions, contigs));
  if (chosen.bases() != 1)
    throw Error(Fault::kUsage, "-L", fmt::format("it has {} bases, and explain is about one site", chosen.bases()),
                kGiveASite);
  const Interval& base = chosen.intervals().front();
  return fmt::format("{}:{}", contigs[base.contig].name, base.range.end);
}

/// A closing remark if -L and -XL exclude the site, and otherwise nothing.
std::string verdict_of_regions(const ExplainOptions& options, const SiteQuery& site, std::span<const Contig> contigs) {
  if (options.site.empty() || engine::chosen_regions(options, contigs).overlaps(site.contig, {site.pos, site.pos + 1}))
    return "";
  return fmt::format("But {}:{} lies outside the regions of -L and -XL, so a call with them writes no record there.\n",
                     site.contig_info.name, site.pos + 1);
}

}  // namespace

std::string run_explain(const ExplainOptions& options) {
  if (options.site.empty() && options.regions.empty())
    throw Error(Fault::kUsage, "plait explain", "a site is required", kGiveASite);
  files::require_no_overwrite(options.possible_input_files(), std::array{options.html, options.dot});
  files::require_usable(options.input_files(), std::array{options.html, options.dot});
  engine::CallSetup setup(options);
  fasta::Reference reference(setup.reference());
  const std::span<const Contig> contigs = setup.reads().contigs();
  const SiteQuery site =
      parse_site(options.site.empty() ? only_base_of(options.regions, contigs) : options.site, contigs, reference);
  const std::string outside = verdict_of_regions(options, site, contigs);
  std::optional<files::PendingFile> html;
  std::optional<files::PendingFile> dot;
  if (!options.html.empty()) html.emplace(options.html);
  if (!options.dot.empty()) dot.emplace(options.dot);

  // This is an error in `call`, but explaining why all reads were dropped is one of this command's uses.
  if (const std::optional<Error> error = setup.unusable_file()) spdlog::warn(error->what());
  const Findings findings = investigate(site, setup.prepare());
  output::warn_if_most_are_dropped(findings.pileup.reads);
  const bool has_graph = findings.window && !findings.window->dot.empty();
  if (html) html->write(explain_page(findings));
  if (dot) dot->write(has_graph ? findings.window->dot : empty_dot("No graph was built at " + site.name));
  const files::DeferSignals together;
  if (html) html->commit();
  if (dot) dot->commit();
  return explain_text(findings) + outside;
}

}  // namespace plait::explain
