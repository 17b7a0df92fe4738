#pragma once

#include <optional>
#include <string>

#include "plait/detail/base/portable.hpp"

namespace plait::output {

/// Reports progress, at intervals that grow from five seconds to a minute.
class Progress {
 public:
  /// `unit` is what the rate counts, in millions.
  explicit Progress(u64 total_bytes, const char* unit = "reads") : total_bytes_(total_bytes), unit_(unit) {}

  /// Adds a finished tile; returns a line for the log if one is due.
  std::optional<std::string> advance(u64 bytes, u64 reads, double seconds);

 private:
  static constexpr double kMinIntervalSeconds = 5;
  static constexpr double kMaxIntervalSeconds = 60;

  u64 total_bytes_;
  const char* unit_;
  u64 bytes_ = 0;
  u64 reads_ = 0;
  double due_ = kMinIntervalSeconds;
};

}  // namespace plait::output
