#include "src/io/files/patch_lock.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"

namespace plait::files {
namespace {

/// A value that changes when the file is written or replaced. It is empty for a stream or a missing file.
std::string stamp_of(const std::string& path) {
  struct stat status{};
  if (is_stream(path) || stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} {} {} {} {}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

}  // namespace

PatchLock::PatchLock(std::string old_file, std::string output)
    : old_file_(std::move(old_file)), output_(std::move(output)), output_stamp_(stamp_of(output_)) {
  const bool is_in_place = !output_stamp_.empty() && output_stamp_ == stamp_of(old_file_);
  if (!output_stamp_.empty()) wait_for_turn();
  old_stamp_ = stamp_of(old_file_);
  // An in-place patch builds on the previous run's output. Any other would overwrite it, and so must fail.
  if (is_in_place) output_stamp_ = stamp_of(output_);
}

// The previous run replaces the file while its lock stays on the old inode, so a changed file is locked again.
void PatchLock::wait_for_turn() {
  for (;;) {
    const std::string before = stamp_of(output_);
    // NFS locks only a file that is open for writing.
    descriptor_ = open(output_.c_str(), (access(output_.c_str(), W_OK) == 0 ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    if (descriptor_ < 0) return;
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      spdlog::info("waiting for another run that patches {}", output_);
      flock(descriptor_, LOCK_EX);
    }
    if (stamp_of(output_) == before) return;
    close(descriptor_);
  }
}

PatchLock::~PatchLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

void PatchLock::require_unchanged() const {
  for (const auto& [path, stamp] : {std::pair(output_, output_stamp_), {old_file_, old_stamp_}}) {
    if (stamp_of(path) == stamp) continue;
    throw Error(Fault::kResource, path, "another run or program wrote it meanwhile, so this patch was not saved",
                "Run recall again, with the present file as --vcf");
  }
}

}  // namespace plait::files
