#pragma once

#include <boost/core/noncopyable.hpp>
#include <string>

namespace plait::files {

/// Makes runs that patch the same file take turns, so that no patch is lost.
class PatchLock : boost::noncopyable {
 public:
  /// Blocks until the lock is free. `old_file` is read and `output` is written; they may be the same file.
  PatchLock(std::string old_file, std::string output);
  ~PatchLock();

  /// Throws if either file has been written meanwhile: by another program, or on a file system without locks.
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
