#pragma once
// The tests behind the INFO fields, on GATK's scales.

#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// FS: the Phred value of Fisher's two-sided exact test. Tables of over 400 reads are first scaled to 200.
double fisher_strand(StrandTable table);

/// SOR: the symmetric odds ratio, with one added to each cell.
double strand_odds_ratio(StrandTable table);

/// ExcessHet: the Phred-scaled probability of at least this many heterozygotes under Hardy-Weinberg equilibrium
/// (Wigginton et al. 2005).
double excess_het(int hom_ref, int het, int hom_alt);

}  // namespace plait::records
