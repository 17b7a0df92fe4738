#pragma once
// The log-normal depth of an evenly covered sample. Mismapped reads add to that depth, and the sample's own do not.

#include <map>

#include "plait/detail/base/portable.hpp"

namespace plait::model {

struct TypicalDepth {
  int median = 0;  ///< in fragments; 0 if there is no typical depth, as in exomes and amplicons
  int spread = 0;  ///< the standard deviation of the depth's logarithm, in hundredths

  /// log10 of the density at `depth` over that at `other_depth`. Near 0 if both are far from typical, as on chrM.
  [[nodiscard]] double log10_density_ratio(double depth, double other_depth) const;

  friend bool operator==(const TypicalDepth&, const TypicalDepth&) = default;
};

/// `histogram` has the number of positions at each depth.
TypicalDepth fit_depth(const std::map<int, i64>& histogram);

}  // namespace plait::model
