#pragma once

#include "callers/learn/profile_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// Counts depths, SNPs, MAPQs and fragment ends in the bins wholly within `cell`. The caller sets the result's contig.
CellCensus count_cell(const reads::ReadSet& reads, RefView ref, Range cell);

}  // namespace plait::learn
