#include <map>

#include "src/cli/commands.hpp"
#include "src/jobs/call_setup.hpp"

namespace plait::cli {

void add_caller_options(CLI::App& command, CallerOptions& options) {
  static const std::map<std::string, DeviceChoice> devices = {
      {"auto", DeviceChoice::kAuto}, {"cpu", DeviceChoice::kCpu}, {"gpu", DeviceChoice::kGpu}};
  const auto switch_off = [&options](const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      options.parts.switch_off(static_cast<Part>(std::ranges::find(kPartNames, name) - kPartNames.begin()));
    }
  };

  command.add_option("-R,--reference", options.reference, "FASTA, plain or bgzipped")->type_name("FILE")->required();
  command
      .add_option("-I,--input", options.reads, "Sorted and indexed BAM or CRAM; may be repeated, and samples go by SM")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  command
      .add_option("--model", options.model,
                  "Take the error model from the header of an earlier output, instead of learning it")
      ->type_name("VCF");
  command.add_option("--ploidy", options.ploidy, "Chromosomes of each sample; default: 2")
      ->check(CLI::Range(1, kMaxPloidy));
  command
      .add_option_function<std::vector<std::string>>("--without", switch_off,
                                                     "Switch off parts of the model, to see what they are worth")
      ->check(CLI::IsMember(std::vector<std::string>(kPartNames.begin(), kPartNames.end())))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("PART");
  command
      .add_option_function<std::string>(
          "--device", [&options](const std::string& name) { options.device = devices.at(name); },
          "Where to assemble and score; auto takes a GPU if there is one")
      ->check(CLI::IsMember(devices))
      ->type_name("NAME");
  add_threads_option(command, options.threads);
}

}  // namespace plait::cli
