#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <span>
#include <system_error>

#include "plait/error.hpp"
#include "src/api/logging.hpp"
#include "src/cli/commands.hpp"
#include "src/commands/gatk/arguments.hpp"
#include "src/io/files/pending_file.hpp"

namespace {

/// oneTBB reports a thread that it cannot start only by the text of its exception.
bool is_lack_of_threads(const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr ? system->code() == std::errc::resource_unavailable_try_again
                           : std::string_view(error.what()).starts_with("pthread_create");
}

/// Reports the current exception, and exits with its status. It is also the terminate handler, for the threads that
/// oneTBB starts, where nothing can catch an exception.
[[noreturn]] void die_of_exception() {
  static std::mutex first_only;
  first_only.lock();
  plait::files::remove_temporary_paths();
  int status = static_cast<int>(plait::Fault::kResource);
  try {
    if (!std::current_exception()) std::abort();
    throw;
  } catch (const plait::Error& error) {
    spdlog::error(error.what());
    status = static_cast<int>(error.fault());
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory. Use fewer --threads or a smaller --tile-size.");
  } catch (const std::exception& error) {
    if (is_lack_of_threads(error)) {
      spdlog::error("a thread cannot be started. Use fewer --threads, or raise the limits of ulimit -v and ulimit -u.");
    } else {
      spdlog::error("internal error: {}. Please report it.", error.what());
      status = EXIT_FAILURE;
    }
  }
  // htslib leaks when a write fails, and a sanitizer's check at exit would then change the status.
  std::_Exit(status);
}

void prepare_process() {
  std::set_terminate(die_of_exception);
  plait::log_to_standard_error();
  plait::files::clean_up_on_signals();
  // A closed pipe or a file-size limit becomes a failed write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Each thread opens every BAM or CRAM file.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

/// CLI11 takes the arguments in reverse, and does not support short options of several letters.
std::vector<std::string> for_parser(std::span<const std::string> words) {
  std::vector<std::string> reversed(words.rbegin(), words.rend());
  std::ranges::replace(reversed, "-XL", "--exclude-intervals");
  std::ranges::replace(reversed, "-ip", "--interval-padding");
  return reversed;
}

int run(std::vector<std::string> words) {
  const std::string command_line = fmt::format("plait {}", fmt::join(words, " "));
  if (plait::gatk::is_haplotype_caller(words)) {
    const plait::gatk::Translation translation = plait::gatk::translate(words);
    if (translation.asks_for_help) {
      plait::files::PendingFile("-").write(plait::gatk::help());
      return EXIT_SUCCESS;
    }
    spdlog::set_level(spdlog::level::from_str(translation.log_level));
    for (const std::string& note : translation.notes) spdlog::info(note);
    for (const std::string& warning : translation.warnings) spdlog::warn(warning);
    words = translation.arguments;
    spdlog::info("running plait {}", fmt::join(words, " "));
  }
  CLI::App app;
  plait::cli::add_commands(app, command_line);
  try {
    app.parse(for_parser(words));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : static_cast<int>(plait::Fault::kUsage);
  }
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    prepare_process();
    return run({argv + 1, argv + argc});
  } catch (const std::exception&) {
    die_of_exception();
  }
}
