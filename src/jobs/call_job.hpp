#pragma once

#include <string>
#include <vector>

#include "src/schedule/run_report.hpp"

namespace plait {

enum class DeviceChoice : u8 { kAuto, kCpu, kGpu };

struct CallOptions {
  std::string reference;
  std::string reads;
  std::string output;
  std::vector<std::string> regions;
  std::string stats;  ///< none if empty
  DeviceChoice device = DeviceChoice::kAuto;
  int threads = 0;    ///< 0 for the CPUs that the job is allowed
  int tile_size = 0;  ///< in bases; 0 to go by the index
  std::string command_line;
};

/// `plait call`, from paths to finished files.
RunReport run_call(const CallOptions& options);

}  // namespace plait
