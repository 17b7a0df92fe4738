#pragma once

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

/// One line that says whether the site or allele was called, and which stage decided that.
std::string verdict_of(const Findings& findings);

/// Phrases that the verdict and the story share.
std::string reasons_of(const reads::ReadCounts& counts);
std::string artefact_of(const genotype::Artefact& artefact);

}  // namespace plait::explain
