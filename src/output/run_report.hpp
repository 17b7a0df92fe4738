#pragma once

#include <string>
#include <vector>

#include "src/output/work_counts.hpp"

namespace plait::output {

struct RunReport {
  std::vector<std::string> samples;
  WorkCounts work;
  bool on_gpu = false;
  std::string device_name;
  int threads = 0;
  std::size_t tiles = 0;
  double wall_seconds = 0;
  std::size_t peak_host_bytes = 0;
  std::size_t peak_device_bytes = 0;
};

/// The text of `--stats`; docs/fields.md lists its fields.
std::string to_json(const RunReport& report);

/// Logs the closing summary, with a warning for anything that may have lost calls.
void log_summary(const RunReport& report);

/// The warning names the most common reason.
void warn_if_most_are_dropped(const reads::ReadCounts& reads);

}  // namespace plait::output
