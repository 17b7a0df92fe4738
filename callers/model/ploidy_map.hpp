#pragma once

#include <map>
#include <span>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::model {

/// How many chromosomes each sample has at each position. It may be none.
class PloidyMap {
 public:
  struct Stretch {
    int end = 0;
    std::span<const int> ploidies;  ///< by sample
  };

  PloidyMap(int samples, int ploidy) : otherwise_(samples, ploidy) {}

  /// Overrides what was set before.
  void set(int contig, Range range, int sample, int ploidy);

  /// The ploidies at `pos`, and how far they hold.
  [[nodiscard]] Stretch at(int contig, int pos) const;

  /// The highest of any sample in `range`.
  [[nodiscard]] int highest(int contig, Range range) const;

  /// Calls `visit(part, ploidies)` along `range`.
  template <class Visit>
  void each_stretch(int contig, Range range, Visit visit) const {
    while (!range.empty()) {
      const Stretch stretch = at(contig, range.begin);
      visit(range.within({range.begin, stretch.end}), stretch.ploidies);
      range.begin = stretch.end;
    }
  }

 private:
  using Place = std::pair<int, int>;

  std::vector<int> otherwise_;
  std::map<Place, std::vector<int>> changes_;  ///< each holds to the next on its contig, and differs from the last
};

}  // namespace plait::model
