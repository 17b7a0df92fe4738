#include "src/cli/commands.hpp"

#include "callers/device/device.hpp"
#include "gpu/gpu_device.hpp"
#include "plait/version.hpp"
#include "src/cli/build_facts.hpp"
#include "src/commands/call/job.hpp"
#include "src/commands/eval/job.hpp"
#include "src/commands/explain/job.hpp"
#include "src/commands/gather_qc/command.hpp"
#include "src/commands/joint/job.hpp"
#include "src/commands/recall/job.hpp"
#include "src/threads/resources.hpp"

#include <spdlog/fmt/fmt.h>

namespace plait::cli {
namespace {

std::string gpu_lines() {
  std::string lines;
  for (int index = 0; const std::string& description : gpu::describe_gpus()) {
    lines += fmt::format("gpu {}: {}: ", index, description);
    try {
      gpu::open_gpu_device({.index = index++});
      lines += "usable\n";
    } catch (const Error& error) {
      lines += fmt::format("not usable: {}\n", error.what());
    }
  }
  return lines;
}

void add_devices_command(CLI::App& app) {
  app.add_subcommand("devices", "List the CPU and the GPUs, and say why any is not usable")->callback([] {
    std::string lines =
        fmt::format("cpu: {}, {} threads: usable\n", device::open_cpu_device()->name(), threads::allowed_cpus());
    try {
      lines += gpu_lines();
    } catch (const Error& error) {
      lines += fmt::format("gpu: not usable: {}\n", error.what());
    }
    files::PendingFile("-").write(lines);
  });
}

}  // namespace

void add_commands(CLI::App& app, const std::string& command_line) {
  app.name("plait")->description("plait: germline variant calling on a GPU or a CPU");
  app.set_version_flag("--version", std::string("plait ") + kVersion + "\ncommit: " + built_commit() +
                                        "\nback ends: " + built_back_ends());
  app.require_subcommand(1);
  call::add_call_command(app, command_line);
  joint::add_joint_command(app, command_line);
  recall::add_recall_command(app, command_line);
  app.add_subcommand("HaplotypeCaller", "Call with the command line of GATK's HaplotypeCaller")
      ->footer("plait HaplotypeCaller --help lists the options, and what each becomes.");
  explain::add_explain_command(app);
  eval::add_eval_command(app, command_line, built_commit());
  gather_qc::add_gather_qc_command(app);
  add_devices_command(app);
}

}  // namespace plait::cli
