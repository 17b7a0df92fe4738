#pragma once

#include "plait/detail/types/region_set.hpp"
#include "src/compare/call_set.hpp"

namespace plait::compare {

/// The regions in which calls are counted. Calls just outside still take part in matching, since they may be another
/// representation of a variant inside.
struct Scope {
  /// Two representations of one variant are assumed to lie at most this many bases apart.
  static constexpr int kMaxShift = 2000;

  RegionSet starts;   ///< a counted record starts in here
  RegionSet touches;  ///< and its REF overlaps this
  RegionSet confident;
  bool whole = true;  ///< whether the first two are everything

  [[nodiscard]] bool counts(int contig, Range ref) const {
    return whole || (starts.overlaps(contig, {ref.begin, ref.begin + 1}) && touches.overlaps(contig, ref));
  }
  [[nodiscard]] bool is_near(int contig, Range range) const {
    return whole ||
           (starts.overlaps(contig, range.padded(kMaxShift)) && touches.overlaps(contig, range.padded(kMaxShift)));
  }
  [[nodiscard]] RegionSet regions() const { return starts.within(touches); }
};

}  // namespace plait::compare
