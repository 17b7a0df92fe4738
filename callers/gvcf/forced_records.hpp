#pragma once

#include <functional>

#include "callers/gvcf/ref_confidence.hpp"
#include "callers/model/ploidy_map.hpp"
#include "callers/records/forced_sites.hpp"

namespace plait::gvcf {

/// The counts at each position of a range; none if it has no reads near there.
using RefCounter = std::function<std::span<const RefConfidenceCounts>(Range)>;

/// Adds the force-called alleles (--alleles) to a segment's sorted `records`. A site for which no window made a record
/// is genotyped by reference confidence.
void add_forced_records(std::span<const records::ForcedSite> forced, bool for_gvcf, const model::PloidyMap& ploidies,
                        const RefCounter& count, std::vector<Variant>& records);

}  // namespace plait::gvcf
