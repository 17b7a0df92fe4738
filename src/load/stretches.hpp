#pragma once
// Equal parts of the genome, from which a whole file is sampled evenly.

#include <span>
#include <vector>

#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// The intervals of a stretch that have not been sampled yet, in reverse order.
using Stretch = std::vector<Interval>;

/// Cuts the genome into `count` stretches, a multiple of `step` bases long. Contigs that the reference lacks are left
/// out, so some stretches may be empty.
std::vector<Stretch> stretches_of(std::span<const Contig> contigs, const fasta::Reference& reference, int count,
                                  int step);

/// The same for some intervals alone.
std::vector<Stretch> stretches_of(std::span<const Interval> intervals, int count, int step);

}  // namespace plait::load
