#include <memory>

#include "src/commands/explain/job.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/options/command_line.hpp"

namespace plait::explain {

void add_explain_command(CLI::App& app) {
  const auto options = std::make_shared<ExplainOptions>();
  const auto request = std::make_shared<CallRequest>();
  CLI::App& explain = *app.add_subcommand("explain", "Tell why a variant was called, or why not");
  explain.add_option("site", options->site, "The site or allele, counting from 1")->type_name("CONTIG:POS[:REF:ALT]");
  options::add_request_options(explain, *request, options::OptionScope::kCaller);
  explain.add_option("--html", options->html, "Write a page with the haplotype graph and the reads")->type_name("FILE");
  explain.add_option("--dot", options->dot, "Write the de Bruijn graph for Graphviz")->type_name("FILE");
  explain.footer("Example:\n  plait explain -R ref.fa -I reads.bam chr20:10,000,694:G:A --html site.html");
  explain.callback([options, request] {
    static_cast<options::CallerOptions&>(*options) = options::options_of(*request);
    files::PendingFile("-").write(run_explain(*options));
  });
}

}  // namespace plait::explain
