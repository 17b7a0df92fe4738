#include "src/io/files/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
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
  // A name has at most 255 bytes.
  constexpr std::size_t kKept = 200;
  return path.parent_path() /
         ("." + path.filename().string().substr(0, kKept) + "." + std::to_string(std::random_device()()) + ".part");
}

/// Where a write to `path` lands, even if a link leads to no file yet.
std::string behind_links(fs::path path) {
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
  target_ = behind_links(path_);
  working_path_ = hidden_beside(target_);
  const Uninterrupted whole;
  // A file that replaces another is private until it gets that one's mode.
  const int descriptor = open(working_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (descriptor < 0) fail();
  close(descriptor);
  leftover_.emplace(working_path_);
  if (exists) old_access_ = {old.st_uid, old.st_gid, old.st_mode & ACCESSPERMS};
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
  if (is_direct()) return;
  if (old_access_) {
    // Only root can keep the owner, and a member the group. Some file systems have no modes.
    std::ignore = chown(working_path_.c_str(), -1, old_access_->group);
    chmod(working_path_.c_str(), old_access_->mode);
    std::ignore = chown(working_path_.c_str(), old_access_->owner, -1);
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
  const Uninterrupted whole;
  std::map<std::string, std::string> set_aside;
  try {
    for (const char* ending : index_endings) {
      for (const std::string& old : {behind_links(file.path() + ending), behind_links(file.target() + ending)}) {
        if (std::error_code ignored; !fs::exists(old, ignored)) continue;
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
  const std::string other = behind_links(file.target() + index->path().substr(file.path().size()));
  if (std::error_code failed;
      set_aside.contains(other) && !fs::exists(other, failed) && !fs::copy_file(index->path(), other, failed))
    index->fail();
}

}  // namespace plait::files
