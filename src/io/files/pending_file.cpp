#include "src/io/files/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <random>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::files {
namespace {

namespace fs = std::filesystem;

std::string hidden_beside(const fs::path& path) {
  // A file name has at most 255 bytes.
  constexpr std::size_t kMaxStemBytes = 200;
  return path.parent_path() / ("." + path.filename().string().substr(0, kMaxStemBytes) + "." +
                               std::to_string(std::random_device()()) + ".part");
}

/// The file that a write to `path` reaches, even through a dangling link.
std::string follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMaxLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

}  // namespace

PendingFile::PendingFile(std::string path) : path_(std::move(path)), target_(path_), working_path_(path_) {
  std::error_code ignored;
  if (fs::is_directory(path_, ignored)) throw Error(Fault::kUsage, path_, "this is a folder", "Name a file in it");
  if (is_stream(path_)) return;
  struct stat old{};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && (errno == ENAMETOOLONG || errno == ELOOP)) fail();
  target_ = follow_links(path_);
  working_path_ = hidden_beside(target_);
  const DeferSignals atomic;
  // A file that replaces another is private until it gets that one's mode.
  const int descriptor = open(working_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (descriptor < 0) fail();
  close(descriptor);
  leftover_.emplace(working_path_);
  if (exists) replaced_ = old;
}

void PendingFile::write(std::string_view content) const {
  errno = 0;
  // Appending leaves alone what a redirected standard output already holds.
  hts::Bgzf file(bgzf_open(working_path_.c_str(), path_.ends_with(".gz") ? "a" : "au"));
  if (!file || bgzf_write(file.get(), content.data(), content.size()) < 0 || bgzf_close(file.release()) != 0) fail();
  sync();
}

void PendingFile::start_sync() const {
  // A failure can be ignored here, because `sync` will do the work or report it.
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
  if (is_direct()) return;
  if (replaced_) {
    // Only root can keep the owner, and only a member the group. Some file systems have no modes.
    std::ignore = chown(working_path_.c_str(), -1, replaced_->st_gid);
    chmod(working_path_.c_str(), replaced_->st_mode & ACCESSPERMS);
    std::ignore = chown(working_path_.c_str(), replaced_->st_uid, -1);
  }
  if (rename(working_path_.c_str(), target_.c_str()) != 0) fail();
}

void PendingFile::fail() const {
  const bool closed = errno == EPIPE;
  const std::string cause = "it cannot be written: " + hts::last_error();
  throw Error(
      Fault::kResource, path_ == "-" ? "standard output" : path_, cause,
      closed ? "See why the program that reads it stopped" : "Check that its folder exists, is writable and has room");
}

void commit_with_index(PendingFile& file, PendingFile* index, std::initializer_list<const char*> index_endings) {
  if (file.is_direct()) return;
  const DeferSignals atomic;
  std::map<std::string, std::string> set_aside;
  try {
    for (const char* ending : index_endings) {
      for (const std::string& old : {follow_links(file.path() + ending), follow_links(file.target() + ending)}) {
        if (!exists(old)) continue;
        if (rename(old.c_str(), set_aside.emplace(old, hidden_beside(old)).first->second.c_str()) != 0) file.fail();
      }
    }
    file.commit();
  } catch (const Error&) {
    for (const auto& [old, hidden] : set_aside) rename(hidden.c_str(), old.c_str());
    throw;
  }
  for (const auto& [old, hidden] : set_aside) unlink(hidden.c_str());
  if (index == nullptr) return;
  index->commit();
  // Where the file is a link, its target may have had an index of its own.
  const std::string other = follow_links(file.target() + index->path().substr(file.path().size()));
  if (std::error_code failed;
      set_aside.contains(other) && !fs::exists(other, failed) && !fs::copy_file(index->path(), other, failed))
    index->fail();
}

}  // namespace plait::files
