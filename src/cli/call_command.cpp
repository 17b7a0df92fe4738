#include <memory>

#include "src/cli/commands.hpp"
#include "src/jobs/call_job.hpp"
#include "src/schedule/tile_planner.hpp"

namespace plait::cli {

void add_call_command(CLI::App& app, const std::string& command_line) {
  const auto options = std::make_shared<CallOptions>();
  options->command_line = command_line;

  CLI::App& call = *app.add_subcommand("call", "Call SNPs and indels from aligned short reads");
  add_caller_options(call, *options);
  call.add_option("-O,--output", options->output, ".vcf, .vcf.gz or .bcf; - for standard output")
      ->type_name("FILE")
      ->required();
  call.add_option("-L,--intervals", options->regions,
                  "Write only the records that start in chr1:1,000-2,000 or in a .bed, .interval_list, .list or .vcf "
                  "file; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  call.add_option("--exclude-intervals", options->excluded,
                  "Or -XL: leave out the records that start in these; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  call.add_option("--interval-padding", options->padding, "Or -ip: bases to add on both sides of each interval")
      ->check(CLI::NonNegativeNumber);
  call.add_option("--stats", options->stats, "Write counts, times and memory as JSON")->type_name("FILE");
  call.add_option("--bam-output", options->bam_output, "Write the haplotypes and the reads realigned to them, for IGV")
      ->type_name("BAM");
  call.add_option("--capped-windows", options->capped_windows, "List the windows that reached a limit")
      ->type_name("BED");
  call.add_option("--tile-size", options->tile_size, "Bases in a unit of work; changes memory and speed, never records")
      ->check(CLI::Range(1, kMaxTileBases));
  call.footer("Example:\n  plait call -R ref.fa -I reads.bam -O calls.vcf.gz -L chr20:10,000,000-10,100,000");
  call.callback([options] { log_summary(run_call(*options)); });
}

}  // namespace plait::cli
