#pragma once

#include <span>

#include "plait/detail/types/variant.hpp"

namespace plait {

/// Where a cut was forced through a deletion, the windows on both sides see it whole and nearly always agree. This
/// marks `conflict` on a record that still cannot be replayed with the deletions called before it: it has a `*` that
/// none explains, or more new alleles than they leave chromosomes for. `records` are one contig's, in order.
void mark_conflicts(std::span<Variant> records);

}  // namespace plait
