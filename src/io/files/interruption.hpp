#pragma once
// Removes a run's unfinished files when a user or a batch system stops it with a signal.

#include <boost/core/noncopyable.hpp>
#include <string>

namespace plait::files {

/// Installs signal handlers that remove every TemporaryPath, print a message and end the process.
void clean_up_on_signals();

/// Removes every TemporaryPath, for a process that will end without unwinding. It is safe in a signal handler.
void remove_temporary_paths();

/// A file or an empty folder that is removed with this object, or when a signal ends the process.
class TemporaryPath : boost::noncopyable {
 public:
  explicit TemporaryPath(std::string path);
  ~TemporaryPath();

 private:
  std::string path_;
};

/// Defers those signals while it lives, so that outputs that belong together are renamed together.
class DeferSignals : boost::noncopyable {
 public:
  DeferSignals();
  ~DeferSignals();
};

}  // namespace plait::files
