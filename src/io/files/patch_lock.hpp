#pragma once

#include <string>

namespace plait::files {

/// Keeps two runs that patch one file from losing either's work. While it lives, another run's lock on that file waits.
class PatchLock {
 public:
  /// Waits for its turn. `old_file` is read and `output` is written; they may be one.
  PatchLock(std::string old_file, std::string output);
  PatchLock(const PatchLock&) = delete;
  PatchLock& operator=(const PatchLock&) = delete;
  ~PatchLock();

  /// Throws if either file was written since then: by another program, or on a file system that has no locks.
  void require_unchanged() const;

 private:
  void wait_for_turn();

  std::string old_file_;
  std::string output_;
  int descriptor_ = -1;
  std::string old_stamp_;
  std::string output_stamp_;
};

}  // namespace plait::files
