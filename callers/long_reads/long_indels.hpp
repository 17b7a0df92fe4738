#pragma once
// Finds where the indels that are too long to call make small calls or the reference unreliable (docs/model.md, "Long
// reads").

#include <vector>

#include "callers/reads/tile_reads.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::long_reads {

struct SeenBreak : reads::Break {
  int depth;
};

/// The bases that a long indel deletes or touches, and the reads that show it.
struct Footprint {
  Range span;
  int reads;
};

/// The lists of ranges are sorted and disjoint.
struct LongIndelZones {
  /// Aligners put the indel anywhere in these, so the reads' differences there may be its pieces.
  std::vector<Range> ambiguous;
  /// Those, and the stretches that split reads skip.
  std::vector<Range> unresolved;
  /// A read that ends near the indel may be aligned straight on, with mismatches, or to a repeat inside it.
  std::vector<Footprint> footprints;
};

/// `breaks` are one sample's in one segment, in any order.
LongIndelZones find_zones(std::vector<SeenBreak> breaks, RefView ref);

/// Gives the filter LongIndel to one sample's calls in the ambiguous ranges, and to those in a footprint that have far
/// fewer reads than the indel. They lose their qualities and their phase.
void reject_calls(const LongIndelZones& zones, std::span<Variant> records);

/// Sorts the ranges, and joins those that overlap.
void merge_ranges(std::vector<Range>& ranges);

}  // namespace plait::long_reads
