#include <spdlog/fmt/fmt.h>

#include "callers/device/cpu_device.hpp"
#include "gpu/cuda_device.hpp"
#include "src/cli/commands.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/threads/resources.hpp"

namespace plait::cli {
namespace {

std::string gpu_lines() {
  std::string lines;
  for (int index = 0; const std::string& card : gpu::describe_gpus()) {
    lines += fmt::format("gpu {}: {}: ", index, card);
    try {
      gpu::open_cuda_device({.index = index++});
      lines += "usable\n";
    } catch (const Error& error) {
      lines += fmt::format("not usable: {}\n", error.what());
    }
  }
  return lines;
}

}  // namespace

void add_devices_command(CLI::App& app) {
  app.add_subcommand("devices", "List the CPU and the cards, and say why any is not usable")->callback([] {
    std::string lines = fmt::format("cpu: {}, {} threads: usable\n", open_cpu_device()->name(), allowed_cpus());
    try {
      lines += gpu_lines();
    } catch (const Error& error) {
      lines += fmt::format("gpu: not usable: {}\n", error.what());
    }
    PendingFile("-").write(lines);
  });
}

}  // namespace plait::cli
