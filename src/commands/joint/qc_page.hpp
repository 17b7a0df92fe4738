#pragma once
// The results of --qc as a self-contained page.

#include "src/commands/joint/qc_verdicts.hpp"

namespace plait::joint {

std::string qc_page(const QcResults& results);

}  // namespace plait::joint
