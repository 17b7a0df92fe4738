#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <span>

#include "plait/error.hpp"
#include "plait/version.hpp"
#include "src/cli/commands.hpp"
#include "src/io/pending_file.hpp"

namespace {

void prepare_process() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("plait"));
  spdlog::set_pattern("plait %H:%M:%S %^%l%$: %v");
  plait::remove_pending_files_on_signals();
  // A closed pipe or a file-size limit becomes a failed write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Each thread opens each file of reads.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  // Without this, htslib would ask a server for a CRAM's missing contigs. No thread has started yet.
  setenv("REF_PATH", "/dev/null/%s", 1);  // NOLINT(concurrency-mt-unsafe)
}

/// CLI11 takes the arguments last first, and knows no short name of several letters.
std::vector<std::string> for_parser(std::span<char*> arguments) {
  std::vector<std::string> reversed(arguments.rbegin(), arguments.rend() - 1);
  std::ranges::replace(reversed, "-XL", "--exclude-intervals");
  std::ranges::replace(reversed, "-ip", "--interval-padding");
  return reversed;
}

int run(std::span<char*> arguments) {
  CLI::App app("plait: germline variant calling on a GPU or a CPU", "plait");
  app.set_version_flag("--version", std::string("plait ") + plait::kVersion);
  app.require_subcommand(1);
  std::string command_line = "plait";
  for (const char* argument : arguments.subspan(1)) command_line.append(" ").append(argument);
  plait::cli::add_call_command(app, command_line);
  plait::cli::add_explain_command(app);
  plait::cli::add_eval_command(app, command_line);
  try {
    app.parse(for_parser(arguments));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : static_cast<int>(plait::Fault::kUsage);
  }
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_process();
    return run({argv, argv + argc});
  } catch (const plait::Error& error) {
    spdlog::error(error.what());
    return static_cast<int>(error.fault());
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory. Use fewer --threads or a smaller --tile-size.");
    return static_cast<int>(plait::Fault::kResource);
  } catch (const std::exception& error) {
    spdlog::error("internal error: {}. Please report it.", error.what());
    return EXIT_FAILURE;
  }
}
