#include "src/options/command_line.hpp"

namespace plait::options {
void add_run_option(CLI::App& command, const RunOption& option, NamedValues& values) {
  const std::string names = (option.name == "output" ? "-O,--" : "--") + option.name;
  const auto take = [&option, &values](const std::string& text) { values.emplace_back(option.name, text); };
  CLI::Option* added = nullptr;
  if (option.kind == OptionKind::kFlag) {
    added = command.add_flag_function(
        names, [take](std::int64_t count) { take(count > 0 ? "true" : "false"); }, option.help);
  } else {
    added = command.add_option_function<std::string>(names, take, option.help)->type_name(option.type_name);
    if (option.kind != OptionKind::kValue) added->take_all()->trigger_on_parse();
  }
  added->group(option.group);
}

void add_request_options(CLI::App& command, CallRequest& request, OptionScope scope) {
  command.add_option("-R,--reference", request.reference, "FASTA, plain or compressed")->type_name("FILE")->required();
  command
      .add_option(
          "-I,--input", request.reads,
          "Sorted BAM, CRAM or SAM, or a .list of them; - for standard input. May be repeated, and samples go by SM")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  command
      .add_option("-L,--intervals", request.regions,
                  scope == OptionScope::kCaller
                      ? "The regions of the call, to tell if the site lies in them; or the site, if none is given"
                      : "Write only the records that start in chr1:1,000-2,000 or in a .bed, .interval_list, .list or "
                        ".vcf file; may be repeated")
      ->type_name("REGION|FILE")
      ->allow_extra_args(false);
  for (const OptionScope listed : {OptionScope::kRun, OptionScope::kCall, OptionScope::kCaller}) {
    for (const RunOption& option : all_run_options()) {
      if (option.scope == listed && listed <= scope) add_run_option(command, option, request.options);
    }
  }
}

}  // namespace plait::options
