#include "src/io/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <random>

#include "plait/error.hpp"
#include "src/io/hts_handles.hpp"

namespace plait {
namespace {

namespace fs = std::filesystem;

/// The working paths of live pending files, where a signal handler can read them.
std::array<std::atomic<const char*>, 16> pending_paths;

void replace_pending(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : pending_paths) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

extern "C" void remove_pending_and_die(int signal_number) {
  for (const std::atomic<const char*>& slot : pending_paths) {
    if (const char* path = slot.load(); path != nullptr) unlink(path);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

PendingFile::PendingFile(std::string path) : path_(std::move(path)), working_path_(path_) {
  std::error_code ignored;
  if (fs::is_directory(path_, ignored)) throw Error(Fault::kUsage, path_, "this is a folder", "Name a file in it");
  if (path_ == "-" || path_ == "/dev/stdout" || path_ == "/dev/stderr" || path_.starts_with("/dev/fd/") ||
      fs::is_other(fs::status(path_, ignored))) {
    return;
  }
  const fs::path target(path_);
  working_path_ = target.parent_path() /
                  ("." + target.filename().string() + "." + std::to_string(std::random_device()()) + ".part");
  const int descriptor = open(working_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail();
  close(descriptor);
  replace_pending(nullptr, working_path_.c_str());
}

PendingFile::~PendingFile() {
  if (is_direct()) return;
  unlink(working_path_.c_str());
  replace_pending(working_path_.c_str(), nullptr);
}

void PendingFile::write(std::string_view content) const {
  errno = 0;
  // Appending leaves alone what a redirected standard output already holds.
  hts::Bgzf file(bgzf_open(working_path_.c_str(), path_.ends_with(".gz") ? "a" : "au"));
  if (!file || bgzf_write(file.get(), content.data(), content.size()) < 0 || bgzf_close(file.release()) != 0) fail();
  sync();
}

void PendingFile::start_sync() const {
  // A failure here only leaves the work, and the message, to `sync`.
  const int descriptor = is_direct() ? -1 : open(working_path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
  close(descriptor);
}

void PendingFile::sync() const {
  if (is_direct()) return;
  const int descriptor = open(working_path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail();
  const int failure = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  errno = failure;
  if (failure != 0) fail();
}

void PendingFile::commit() {  // NOLINT(readability-make-member-function-const): it changes the file
  if (!is_direct() && rename(working_path_.c_str(), path_.c_str()) != 0) fail();
}

void PendingFile::fail() const {
  throw Error(Fault::kResource, path_,
              "it cannot be written: " + std::generic_category().message(errno == 0 ? EIO : errno),
              "Check that its folder exists, is writable and has room");
}

void commit_with_index(PendingFile& file, PendingFile* index, std::initializer_list<const char*> index_endings) {
  if (file.is_direct()) return;
  for (const char* ending : index_endings) {
    if (unlink((file.path() + ending).c_str()) != 0 && errno != ENOENT && errno != ENAMETOOLONG) file.fail();
  }
  file.commit();
  if (index != nullptr) index->commit();
}

void refuse_to_overwrite(std::span<const std::string> inputs, std::span<const std::string> outputs) {
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const std::string& output = outputs[index];
    const auto is_same = [&](const std::string& path) {
      std::error_code ignored;
      return path == output || fs::equivalent(path, output, ignored);
    };
    if (!output.empty() &&
        (std::ranges::any_of(inputs, is_same) || std::ranges::any_of(outputs.first(index), is_same))) {
      throw Error(Fault::kUsage, output, "this run already reads or writes that file", "Choose another name");
    }
  }
}

void remove_pending_files_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, remove_pending_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
}

}  // namespace plait
