#pragma once

#include <vector>

#include "plait/detail/types/read.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::cohort {

/// Replaces passing SNPs that are at most `distance` apart with one record, if some haplotype has an ALT at both and
/// every sample's phase is known. `records` are sorted, and lie on `ref`.
void join_mnps(std::vector<Variant>& records, int distance, RefView ref);

}  // namespace plait::cohort
