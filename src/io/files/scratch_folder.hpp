#pragma once

#include <list>
#include <string>

#include "src/io/files/interruption.hpp"

namespace plait::files {

/// A private folder under $TMPDIR for copies and indexes of inputs. It exists from first use until destruction.
class ScratchFolder : boost::noncopyable {
 public:
  ~ScratchFolder() {
    while (!leftovers_.empty()) leftovers_.pop_front();
  }

  /// Returns the path for a file in the folder, and registers it for removal.
  std::string file(const std::string& name);

  /// Throws the Error for a failed write, with errno as its cause.
  [[noreturn]] void fail() const;

 private:
  std::string path_;
  std::list<TemporaryPath> leftovers_;  ///< the folder is last
};

}  // namespace plait::files
