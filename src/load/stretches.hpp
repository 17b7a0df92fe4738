#pragma once
// Equal parts of the genome, from which a whole file is sampled evenly.

#include <span>
#include <vector>

#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// What is left of a stretch, last first.
using Stretch = std::vector<Interval>;

/// `count` stretches whose size is a multiple of `step`. They leave out the contigs that the reference lacks, and some
/// may be empty.
std::vector<Stretch> stretches_of(std::span<const Contig> contigs, const fasta::Reference& reference, int count,
                                  int step);

}  // namespace plait::load
