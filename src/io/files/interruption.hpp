#pragma once
// What the signals of users and batch systems do to a run's files.

#include <string>

namespace plait::files {

/// Makes those signals remove every Leftover, say so, and end the process.
void clean_up_on_signals();

/// For a process that is about to end without unwinding. A signal handler may call it.
void remove_leftovers();

/// A file or an empty folder that goes with this object, or with the process if a signal ends it.
class Leftover {
 public:
  explicit Leftover(std::string path);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

 private:
  std::string path_;
};

/// While one lives, a signal waits, so that outputs that belong together get their names together.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace plait::files
