#pragma once

#include "callers/learn/profile_fit.hpp"
#include "callers/reads/read_set.hpp"

namespace plait {

/// Counts depths, SNPs, mapping qualities and fragments' ends in the bins that lie wholly within `cell`. The census
/// gets no contig.
CellCensus count_cell(const ReadSet& reads, RefView ref, Range cell);

}  // namespace plait
