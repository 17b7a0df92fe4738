#pragma once

#include "src/qc/results.hpp"

namespace plait::qc {

std::string summary_json(const Results& results);
std::string multiqc_json(const Results& results);

}  // namespace plait::qc
