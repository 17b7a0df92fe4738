#pragma once

#include "callers/learn/profile_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// Counts depths, SNPs, mapping qualities and fragments' ends in the bins that lie wholly within `cell`. The census
/// gets no contig.
CellCensus count_cell(const reads::ReadSet& reads, RefView ref, Range cell);

}  // namespace plait::learn
