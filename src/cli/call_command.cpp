#include <memory>

#include "src/cli/commands.hpp"
#include "src/jobs/recall_job.hpp"
#include "src/schedule/tile_planner.hpp"

namespace plait::cli {
namespace {

void add_call_options(CLI::App& command, CallOptions& options) {
  static const std::map<std::string, Indexing> indexings = {
      {"none", Indexing::kNone}, {"compressed", Indexing::kCompressed}, {"all", Indexing::kAll}};
  add_caller_options(command, options);
  command.add_option("-O,--output", options.output, ".vcf, .vcf.gz or .bcf; - for standard output")->type_name("FILE");
  command
      .add_option("-L,--intervals", options.regions,
                  "Write only the records that start in chr1:1,000-2,000 or in a .bed, .interval_list, .list or .vcf "
                  "file; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  command.add_flag("--intersect-intervals", options.intersect_regions, "Take what all -L share, not all that any has");
  command
      .add_option("--exclude-intervals", options.excluded,
                  "Or -XL: leave out the records that start in these; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  command.add_option("--interval-padding", options.padding, "Or -ip: bases to add on both sides of each interval")
      ->check(CLI::NonNegativeNumber);
  command
      .add_option_function<std::string>(
          "--index", [&options](const std::string& name) { options.indexing = indexings.at(name); },
          "Which outputs get an index; default: compressed. A plain VCF gets GATK's .idx")
      ->check(CLI::IsMember(indexings))
      ->type_name("NAME");
  command.add_option("--stats", options.stats, "Write counts, times and memory as JSON")->type_name("FILE");
  command
      .add_option("--bam-output", options.bam_output, "Write the haplotypes and the reads realigned to them, for IGV")
      ->type_name("BAM");
  command.add_option("--capped-windows", options.capped_windows, "List the windows that reached a limit")
      ->type_name("BED");
  command
      .add_option("--tile-size", options.tile_size, "Bases in a unit of work; changes memory and speed, never records")
      ->check(CLI::Range(1, kMaxTileBases));
}

void add_call_command(CLI::App& app, const std::string& command_line) {
  const auto options = std::make_shared<CallOptions>();
  options->command_line = command_line;
  CLI::App& call = *app.add_subcommand("call", "Call SNPs and indels from aligned short reads");
  add_call_options(call, *options);
  call.add_option("--gvcf", options->gvcf, "Write a gVCF of one sample, beside the VCF or alone")->type_name("FILE");
  call.footer("Example:\n  plait call -R ref.fa -I reads.bam -O calls.vcf.gz -L chr20:10,000,000-10,100,000");
  call.callback([options] { log_summary(run_call(*options)); });
}

void add_recall_command(CLI::App& app, const std::string& command_line) {
  const auto options = std::make_shared<RecallOptions>();
  options->command_line = command_line;
  CLI::App& recall = *app.add_subcommand("recall", "Call regions again, and splice them into a VCF or gVCF");
  recall
      .add_option("--vcf", options->old_file,
                  "The old calls, whose header gives the settings and the model; may be the output")
      ->type_name("FILE")
      ->required();
  add_call_options(recall, *options);
  for (const char* name : {"--output", "--intervals"}) recall.get_option(name)->required();
  recall.add_option("--diff", options->diff, "List the calls that were gained, lost or changed")->type_name("TSV");
  recall.footer(
      "Example:\n  plait recall --vcf calls.vcf.gz -R ref.fa -I reads.bam -I more.bam -L gene.bed -O calls.vcf.gz");
  recall.callback([options] {
    const RecallReport report = run_recall(*options);
    log_summary(report.run);
    const bool taken =
        std::ranges::any_of(std::array{options->output, options->diff, options->stats, options->capped_windows},
                            [](const std::string& path) { return path == "-" || path == "/dev/stdout"; });
    PendingFile(taken ? "/dev/stderr" : "-").write(report.changes);
  });
}

}  // namespace

void add_call_commands(CLI::App& app, const std::string& command_line) {
  add_call_command(app, command_line);
  add_recall_command(app, command_line);
}

}  // namespace plait::cli
