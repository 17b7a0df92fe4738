#pragma once

#include "src/qc/results.hpp"

namespace plait::qc {

/// A self-contained HTML page: the verdicts, and then each sample's charts and worst targets.
std::string page_of(const Results& results);

}  // namespace plait::qc
