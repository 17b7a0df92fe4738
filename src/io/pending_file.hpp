#pragma once

#include <string>

namespace plait {

/// An output that is written under a hidden name beside its own, and gets its own only from `commit`.
/// Standard output ("-"), pipes and devices are written directly.
class PendingFile {
 public:
  explicit PendingFile(std::string path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& working_path() const { return working_path_; }
  [[nodiscard]] bool is_direct() const { return working_path_ == path_; }

  /// Waits until the closed file is on the disk.
  void sync() const;
  void commit();

  /// Throws the Error for a failed write, with errno as its cause.
  [[noreturn]] void fail() const;

 private:
  std::string path_;
  std::string working_path_;
};

/// Makes SIGINT, SIGTERM and SIGHUP remove all pending files before they end the process.
void remove_pending_files_on_signals();

}  // namespace plait
