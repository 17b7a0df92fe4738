#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "src/io/files/interruption.hpp"

namespace plait::files {

/// An output that is written under a hidden name beside its own, and gets its own only from `commit`.
/// It keeps the mode of a file that it replaces, and goes through a symbolic link. Standard output ("-"), pipes and
/// devices are written directly.
class PendingFile {
 public:
  explicit PendingFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The same, or where its links lead.
  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] const std::string& working_path() const { return working_path_; }
  [[nodiscard]] bool is_direct() const { return working_path_ == path_; }

  /// Writes and syncs the whole content, compressed if the name ends in .gz.
  void write(std::string_view content) const;

  /// Starts what is written so far on its way to the disk, so that `sync` has little to wait for.
  void start_sync() const;
  /// Waits until the closed file is on the disk.
  void sync() const;
  void commit();

  /// Throws the Error for a failed write, with errno as its cause.
  [[noreturn]] void fail() const;

 private:
  struct Access {
    uid_t owner;
    gid_t group;
    mode_t mode;
  };

  std::string path_;
  std::string target_;
  std::string working_path_;
  std::optional<Access> old_access_;
  std::optional<Leftover> leftover_;
};

/// The new file must never stand beside the old one's index, which has one of `index_endings`. `index` may be null.
void commit_with_index(PendingFile& file, PendingFile* index, std::initializer_list<const char*> index_endings);

}  // namespace plait::files
