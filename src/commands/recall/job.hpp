#pragma once

#include "src/commands/call/job.hpp"

namespace plait {

/// Settings that are not `chosen`, and the model unless one is named, come from the old file's header.
struct RecallOptions : CallOptions {
  std::string old_file;
  std::string diff;  ///< none if empty
};

struct RecallReport {
  RunReport run;
  std::vector<std::string> regions;  ///< as they were called, after widening
  std::string changes;               ///< for the terminal
};

/// `plait recall`, from paths to finished files.
RecallReport run_recall(RecallOptions options);

}  // namespace plait
