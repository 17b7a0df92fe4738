#pragma once

#include <list>
#include <string>

#include "src/io/files/interruption.hpp"

namespace plait::files {

/// A private folder under $TMPDIR for copies and indexes of inputs. It is made on first use, and goes with the object.
class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    while (!leftovers_.empty()) leftovers_.pop_front();
  }

  /// The path for a file in it.
  std::string file(const std::string& name);

  /// Throws the Error for a failed write, with errno as its cause.
  [[noreturn]] void fail() const;

 private:
  std::string path_;
  std::list<Leftover> leftovers_;  ///< the folder is last
};

}  // namespace plait::files
