#pragma once

#include <span>
#include <string>

#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/contig.hpp"
#include "src/options/call_settings.hpp"

namespace plait::options {

/// From the ploidy, then the sexes, then the file of regions: the later overrides the earlier.
model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples);

}  // namespace plait::options
