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

/// The text of `--stats`; docs/usage.md lists its fields.
std::string to_json(const RunReport& report);

/// The closing summary, with a warning for whatever may have cost calls.
void log_summary(const RunReport& report);

/// Names the commonest reason.
void warn_if_most_are_dropped(const reads::ReadCounts& reads);

}  // namespace plait::output
