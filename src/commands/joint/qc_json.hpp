#pragma once
// The results of --qc for programs: all of them, and two tables of MultiQC's custom content.

#include "src/commands/joint/qc_verdicts.hpp"

namespace plait::joint {

/// Text that is not UTF-8 gets `\xNN` for each byte past ASCII, so that different names stay different.
std::string as_utf8(const std::string& text);

std::string qc_json(const QcResults& results);
std::string multiqc_samples(const QcResults& results);
std::string multiqc_pairs(const QcResults& results);

}  // namespace plait::joint
