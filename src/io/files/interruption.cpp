#include "src/io/files/interruption.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <utility>

namespace plait::files {
namespace {

/// Lock-free slots that a signal handler can read. A path that finds no free slot is not removed after a signal.
std::array<std::atomic<const char*>, 4096> leftovers;
std::atomic<int> holders = 0;  ///< live DeferSignals objects
std::atomic<int> waiting_signal = 0;

void replace_leftover(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : leftovers) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

/// The signals that users and batch systems send, and that end a process by default.
constexpr std::array<std::pair<int, std::string_view>, 8> kStopSignals = {{{SIGINT, "SIGINT"},
                                                                           {SIGTERM, "SIGTERM"},
                                                                           {SIGHUP, "SIGHUP"},
                                                                           {SIGQUIT, "SIGQUIT"},
                                                                           {SIGALRM, "SIGALRM"},
                                                                           {SIGXCPU, "SIGXCPU"},
                                                                           {SIGUSR1, "SIGUSR1"},
                                                                           {SIGUSR2, "SIGUSR2"}}};

void say_in_handler(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

extern "C" void clean_up_and_die(int signal_number) {
  waiting_signal = signal_number;
  if (holders > 0) return;
  remove_temporary_paths();
  say_in_handler("plait error: stopped by ");
  for (const auto& [number, name] : kStopSignals) {
    if (number == signal_number) say_in_handler(name);
  }
  say_in_handler(". Unfinished outputs were removed.\n");
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

void remove_temporary_paths() {
  for (const auto remove : {unlink, rmdir}) {
    for (const std::atomic<const char*>& slot : leftovers) {
      if (const char* path = slot.load(); path != nullptr) remove(path);
    }
  }
}

void clean_up_on_signals() {
  for (const auto& [signal_number, name] : kStopSignals) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, clean_up_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)) { replace_leftover(nullptr, path_.c_str()); }

TemporaryPath::~TemporaryPath() {
  std::remove(path_.c_str());
  replace_leftover(path_.c_str(), nullptr);
}

DeferSignals::DeferSignals() { ++holders; }

DeferSignals::~DeferSignals() {
  if (--holders == 0 && waiting_signal != 0) std::raise(waiting_signal);
}

}  // namespace plait::files
