#pragma once

#include <span>
#include <string>

#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/contig.hpp"
#include "src/options/call_settings.hpp"
#include "src/options/pedigree_file.hpp"

namespace plait::options {

/// Applies --ploidy, then the sexes of the pedigree, then --sex, then --ploidy-regions. Each overrides those before it.
model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples, const Pedigree& pedigree = {});

/// All that the settings say of a cohort. The caller sets its `sources` and `model`.
cohort::Cohort cohort_of(const CallSettings& settings, std::span<const Contig> contigs, const Pedigree& pedigree);

}  // namespace plait::options
