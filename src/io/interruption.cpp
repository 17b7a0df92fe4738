#include "src/io/interruption.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <string_view>

namespace plait {
namespace {

/// Where a signal handler can read them. One that finds no slot stays behind after a signal, and only then.
std::array<std::atomic<const char*>, 4096> leftovers;
std::atomic<int> holders = 0;
std::atomic<int> waiting_signal = 0;

void replace_leftover(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : leftovers) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

std::string_view farewell(int signal_number) {
  if (signal_number == SIGINT) return "plait error: stopped by SIGINT. Unfinished outputs were removed.\n";
  if (signal_number == SIGTERM) return "plait error: stopped by SIGTERM. Unfinished outputs were removed.\n";
  return "plait error: stopped by SIGHUP. Unfinished outputs were removed.\n";
}

extern "C" void clean_up_and_die(int signal_number) {
  waiting_signal = signal_number;
  if (holders > 0) return;
  for (const auto remove : {unlink, rmdir}) {
    for (const std::atomic<const char*>& slot : leftovers) {
      if (const char* path = slot.load(); path != nullptr) remove(path);
    }
  }
  const std::string_view message = farewell(signal_number);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

void clean_up_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, clean_up_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

Leftover::Leftover(std::string path) : path_(std::move(path)) { replace_leftover(nullptr, path_.c_str()); }

Leftover::~Leftover() {
  std::remove(path_.c_str());
  replace_leftover(path_.c_str(), nullptr);
}

Uninterrupted::Uninterrupted() { ++holders; }

Uninterrupted::~Uninterrupted() {
  if (--holders == 0 && waiting_signal != 0) std::raise(waiting_signal);
}

}  // namespace plait
