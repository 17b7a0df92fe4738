#pragma once

#include <optional>
#include <string>

#include "plait/detail/base/portable.hpp"

namespace plait::engine {

/// Says how far a run is, at most every five seconds at first and more seldom as it goes on.
class Progress {
 public:
  explicit Progress(u64 total_bytes) : total_bytes_(total_bytes) {}

  /// Adds a finished tile; returns a line for the log if one is due.
  std::optional<std::string> advance(u64 bytes, u64 reads, double seconds);

 private:
  static constexpr double kFirstInterval = 5;

  u64 total_bytes_;
  u64 bytes_ = 0;
  u64 reads_ = 0;
  double due_ = kFirstInterval;
};

}  // namespace plait::engine
