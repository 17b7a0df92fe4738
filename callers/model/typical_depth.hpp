#pragma once
// How deep an evenly covered sample is. Reads from elsewhere come on top of that, and a sample's own do not.

#include <map>

#include "plait/detail/base/portable.hpp"

namespace plait::model {

struct TypicalDepth {
  int median = 0;  ///< in fragments; 0 for exomes, amplicons and all else that has no typical depth
  int spread = 0;  ///< the standard deviation of the depth's logarithm, in hundredths

  /// log10 of how much more usual it is to have `own` fragments than `all`. Near 0 where both are far from typical,
  /// as on chrM.
  [[nodiscard]] double log10_preference(double own, double all) const;

  friend bool operator==(const TypicalDepth&, const TypicalDepth&) = default;
};

/// From the number of places with each depth.
TypicalDepth fit_depth(const std::map<int, i64>& places);

}  // namespace plait::model
