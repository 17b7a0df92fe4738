#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

#include "src/io/files/interruption.hpp"

namespace plait::files {

/// An output that is written under a hidden name in the same folder, and renamed by `commit`. It keeps the mode of a
/// file that it replaces, and follows symbolic links. Standard output ("-"), pipes and devices are written directly.
class PendingFile {
 public:
  explicit PendingFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The path after following symbolic links.
  [[nodiscard]] const std::string& target() const { return target_; }
  [[nodiscard]] const std::string& working_path() const { return working_path_; }
  [[nodiscard]] bool is_direct() const { return working_path_ == path_; }

  /// Writes and syncs the whole content, compressed if the name ends in .gz.
  void write(std::string_view content) const;

  /// Starts writeback of what has been written so far, so that `sync` has little to wait for.
  void start_sync() const;
  /// Waits until the closed file is on the disk.
  void sync() const;
  void commit();

  /// Throws the Error for a failed write, with errno as its cause.
  [[noreturn]] void fail() const;

 private:
  std::string path_;
  std::string target_;
  std::string working_path_;
  std::optional<struct stat> replaced_;
  std::optional<TemporaryPath> leftover_;
};

/// Commits both so that the new file never has an old index (one with `index_endings`) beside it. `index` may be null.
void commit_with_index(PendingFile& file, PendingFile* index, std::initializer_list<const char*> index_endings);

}  // namespace plait::files
