#include <spdlog/spdlog.h>

#include <map>

#include "src/cli/commands.hpp"
#include "src/jobs/call_setup.hpp"

namespace plait::cli {
namespace {

CLI::Option* add_setting(CLI::App& command, const Setting& setting, CallerOptions& options) {
  const std::string name = "--" + setting.name;
  const auto set = [&setting, &options, name](const std::string& text) {
    try {
      setting.set(options, text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(name, error.what());
    }
    options.chosen.insert(setting.name);
  };
  if (setting.kind == Setting::Kind::kFlag)
    return command.add_flag_function(
        name, [set](std::int64_t count) { set(count > 0 ? "true" : "false"); }, setting.help);
  CLI::Option* option = command.add_option_function<std::string>(name, set, setting.help)->type_name(setting.type_name);
  return setting.kind == Setting::Kind::kList ? option->join(',') : option;
}

}  // namespace

void add_caller_options(CLI::App& command, CallerOptions& options) {
  static const std::map<std::string, DeviceChoice> devices = {
      {"auto", DeviceChoice::kAuto}, {"cpu", DeviceChoice::kCpu}, {"gpu", DeviceChoice::kGpu}};
  static const std::map<std::string, ReaderChoice> readers = {
      {"auto", ReaderChoice::kAuto}, {"host", ReaderChoice::kHost}, {"device", ReaderChoice::kDevice}};

  command.add_option("-R,--reference", options.reference, "FASTA, plain or compressed")->type_name("FILE")->required();
  command
      .add_option("-I,--input", options.reads,
                  "Sorted BAM, CRAM or SAM; - for standard input. May be repeated, and samples go by SM")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->required();
  command
      .add_option("--model", options.model,
                  "Take the error model from the header of an earlier output, instead of learning it")
      ->type_name("VCF");
  command.add_option("--read-index", options.read_indexes, "The index of each input, if it does not lie beside it")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--device", [&options](const std::string& name) { options.device = devices.at(name); },
          "Where to assemble and score; auto takes a GPU if there is one")
      ->check(CLI::IsMember(devices))
      ->type_name("NAME");
  command.add_option("--gpu", options.card.index, "Which of the visible cards to use; default: 0")
      ->check(CLI::NonNegativeNumber)
      ->type_name("N");
  command
      .add_option_function<double>(
          "--gpu-memory",
          [&options](double gigabytes) { options.card.max_bytes = static_cast<std::size_t>(gigabytes * 1e9); },
          "The most that plait takes of the card; default: what is free")
      ->check(CLI::Range(1.2, 1e4))
      ->type_name("GB");
  command
      .add_option_function<std::string>(
          "--read-on", [&options](const std::string& name) { options.reader = readers.at(name); },
          "Where BAM files are inflated and their reads counted; auto takes the GPU, if one is in use")
      ->check(CLI::IsMember(readers))
      ->type_name("NAME");
  add_threads_option(command, options.threads);
  command
      .add_option_function<std::string>(
          "--log-level", [](const std::string& name) { spdlog::set_level(spdlog::level::from_str(name)); },
          "The least that is logged; default: info")
      ->check(CLI::IsMember({"info", "warning", "error"}))
      ->type_name("NAME");
  for (const Setting& setting : all_settings()) add_setting(command, setting, options)->group(setting.group);
}

}  // namespace plait::cli
