#pragma once

#include "callers/learn/profile_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// Counts depths, SNPs, MAPQs and fragment ends in the bins wholly within `cell`. The caller sets the result's contig.
/// `groups` has each read's read group, or is empty.
CellCensus count_cell(const reads::ReadSet& reads, std::span<const int> groups, RefView ref, Range cell,
                      bool with_base_errors);

}  // namespace plait::learn
