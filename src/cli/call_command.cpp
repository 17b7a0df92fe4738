#include <map>
#include <memory>

#include "src/cli/commands.hpp"
#include "src/jobs/call_job.hpp"
#include "src/schedule/tile_planner.hpp"

namespace plait::cli {

void add_call_command(CLI::App& app, const std::string& command_line) {
  const auto options = std::make_shared<CallOptions>();
  options->command_line = command_line;
  static const std::map<std::string, DeviceChoice> devices = {
      {"auto", DeviceChoice::kAuto}, {"cpu", DeviceChoice::kCpu}, {"gpu", DeviceChoice::kGpu}};

  CLI::App& call = *app.add_subcommand("call", "Call SNPs and indels from aligned short reads");
  call.add_option("-R,--reference", options->reference, "FASTA, plain or bgzipped")->type_name("FILE")->required();
  call.add_option("-I,--input", options->reads, "Sorted and indexed BAM or CRAM")->type_name("FILE")->required();
  call.add_option("-O,--output", options->output, ".vcf, .vcf.gz or .bcf; - for standard output")
      ->type_name("FILE")
      ->required();
  call.add_option("-L,--intervals", options->regions,
                  "Write only the records that start in chr1:1,000-2,000 or in a .bed, .interval_list, .list or .vcf "
                  "file; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  call.add_option_function<std::string>(
          "--device", [options](const std::string& name) { options->device = devices.at(name); },
          "Where to assemble and score; auto takes a GPU if there is one")
      ->check(CLI::IsMember(devices))
      ->type_name("NAME");
  add_threads_option(call, options->threads);
  call.add_option("--stats", options->stats, "Write counts, times and memory as JSON")->type_name("FILE");
  call.add_option("--tile-size", options->tile_size, "Bases in a unit of work; changes memory and speed, never records")
      ->check(CLI::Range(1, kMaxTileBases));
  call.footer("Example:\n  plait call -R ref.fa -I reads.bam -O calls.vcf.gz -L chr20:10,000,000-10,100,000");
  call.callback([options] { log_summary(run_call(*options)); });
}

}  // namespace plait::cli
