#include "src/jobs/explain_job.hpp"

#include "src/explain/graph_dot.hpp"
#include "src/io/path_checks.hpp"
#include "src/io/pending_file.hpp"
#include "src/report/explain_page.hpp"
#include "src/schedule/run_report.hpp"

namespace plait {

std::string run_explain(const ExplainOptions& options) {
  refuse_to_overwrite(options.input_files(), std::array{options.html, options.dot});
  require_usable(options.input_files(), std::array{options.html, options.dot});
  CallSetup setup(options);
  Reference reference(setup.reference());
  const explain::SiteQuery site = explain::parse_site(options.site, setup.reads().contigs(), reference);
  std::optional<PendingFile> html;
  std::optional<PendingFile> dot;
  if (!options.html.empty()) html.emplace(options.html);
  if (!options.dot.empty()) dot.emplace(options.dot);

  const explain::Findings findings = explain::investigate(site, setup.prepare());
  warn_if_most_are_dropped(findings.pileup.reads);
  const bool has_graph = findings.window && !findings.window->dot.empty();
  if (html) html->write(report::explain_page(findings));
  if (dot) dot->write(has_graph ? findings.window->dot : explain::empty_dot("No graph was built at " + options.site));
  const Uninterrupted together;
  if (html) html->commit();
  if (dot) dot->commit();
  return report::explain_text(findings);
}

}  // namespace plait
