#pragma once
// Says in words what the checks of a sample found, for the log and for the report of --qc.

#include <span>

#include "callers/model/sample_checks.hpp"

namespace plait::learning {

struct Finding {
  enum class Level : std::uint8_t { kFine, kUnknown, kWarning };

  Level level = Level::kFine;
  std::string kind;  ///< contamination, sex or read_group
  std::string text;  ///< without the sample's name
};

/// What the user said of the sample.
struct Claims {
  std::optional<double> contamination;
  std::optional<bool> is_male;
  bool sex_is_auto = false;
  bool has_human_x = false;  ///< the reference has the X of a known build
  int ploidy = 2;
};

std::vector<Finding> findings_of(const model::SampleChecks& checks, const Claims& claims);

/// Logs every warning. The rest is logged for a few samples only.
void log_findings(std::span<const std::string> samples, std::span<const std::vector<Finding>> findings);

}  // namespace plait::learning
