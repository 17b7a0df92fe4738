#include <memory>

#include "src/commands/recall/job.hpp"
#include "src/options/command_line.hpp"

namespace plait::recall {

void add_recall_command(CLI::App& app, const std::string& command_line) {
  const auto options = std::make_shared<RecallOptions>();
  const auto request = std::make_shared<CallRequest>();
  request->command_line = command_line;
  CLI::App& recall = *app.add_subcommand("recall", "Call regions again, and splice them into a VCF or gVCF");
  recall
      .add_option("--vcf", options->old_file,
                  "The old calls, whose header gives the settings and the model; may be the output")
      ->type_name("FILE")
      ->required();
  options::add_request_options(recall, *request, options::OptionScope::kRun);
  for (const char* name : {"--output", "--intervals"}) recall.get_option(name)->required();
  recall.add_option("--diff", options->diff, "List the calls that were gained, lost or changed")->type_name("TSV");
  recall.footer(
      "Example:\n  plait recall --vcf calls.vcf.gz -R ref.fa -I reads.bam -I more.bam -L gene.bed -O calls.vcf.gz");
  recall.callback([options, request] {
    static_cast<options::CallOptions&>(*options) = options::options_of(*request);
    const RecallReport report = run_recall(*options);
    output::log_summary(report.run);
    const bool taken =
        std::ranges::any_of(std::array{options->output, options->diff, options->stats, options->capped_windows},
                            [](const std::string& path) { return path == "-" || path == "/dev/stdout"; });
    files::PendingFile(taken ? "/dev/stderr" : "-").write(report.changes);
  });
}

}  // namespace plait::recall
