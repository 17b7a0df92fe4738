#pragma once

#include <span>
#include <string>

#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/contig.hpp"
#include "src/options/call_settings.hpp"

namespace plait::options {

/// Applies --ploidy, then --sex, then --ploidy-regions. Each overrides those before it.
model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples);

}  // namespace plait::options
