#pragma once

#include <string>

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

/// One line: what became of the site or allele, and the step that decided it.
std::string verdict_of(const Findings& findings);

/// Words that the verdict and the story share.
std::string reasons_of(const reads::ReadCounts& counts);
std::string genotype_of(const std::vector<int>& alleles);
std::string artefact_of(const genotype::Artefact& artefact);
int dropped_of(const reads::ReadCounts& counts);

}  // namespace plait::explain
