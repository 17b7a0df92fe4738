#pragma once
// The log-normal depth of an evenly covered sample. Mismapped reads add to that depth, and the sample's own do not.

#include <map>

#include "plait/detail/base/elementary.hpp"

namespace plait::model {

struct TypicalDepth {
  int median = 0;  ///< in fragments; 0 if there is no typical depth, as in exomes and amplicons
  int spread = 0;  ///< the standard deviation of the depth's logarithm, in hundredths

  /// The density of the logarithm of a positive depth. It is about the same for all that are far from typical, as on
  /// chrM.
  [[nodiscard]] PLAIT_HD double density(double depth) const {
    /// A uniform density, which is added to the log-normal to allow for outliers.
    constexpr double kOutlierDensity = 0.01;
    if (median == 0) return kOutlierDensity;
    const double deviation = spread / 100.0;
    const double z = portable_log(depth / median) / deviation;
    return kOutlierDensity + (portable_exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2 / deviation);
  }

  friend bool operator==(const TypicalDepth&, const TypicalDepth&) = default;
};

/// `histogram` has the number of positions at each depth.
TypicalDepth fit_depth(const std::map<int, i64>& histogram);

}  // namespace plait::model
