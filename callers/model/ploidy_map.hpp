#pragma once

#include <map>
#include <span>
#include <vector>

#include "plait/detail/types/contig.hpp"

namespace plait::model {

/// Each sample's ploidy at each position. It may be 0.
class PloidyMap {
 public:
  struct Stretch {
    int end = 0;
    std::span<const int> ploidies;  ///< by sample
  };

  PloidyMap(int samples, int ploidy) : defaults_(samples, ploidy) {}

  /// Overrides what was set before.
  void set(int contig, Range range, int sample, int ploidy);

  /// Sets all samples' ploidy, and remembers it for `restore_fixed`, which undoes any later `set` there.
  void fix(Interval interval, int ploidy);
  void restore_fixed();

  /// The ploidies at `pos`, and the position where they next change.
  [[nodiscard]] Stretch at(int contig, int pos) const;

  /// The sample's highest ploidy in `range`.
  [[nodiscard]] int highest(int contig, Range range, int sample) const;

  /// Calls `visit(part, ploidies)` for each part of `range` with constant ploidies.
  template <class Visit>
  void each_stretch(int contig, Range range, Visit visit) const {
    while (!range.empty()) {
      const Stretch stretch = at(contig, range.begin);
      visit(range.within({range.begin, stretch.end}), stretch.ploidies);
      range.begin = stretch.end;
    }
  }

 private:
  using Position = std::pair<int, int>;  ///< contig and offset

  std::vector<int> defaults_;
  std::vector<std::pair<Interval, int>> fixed_;
  std::map<Position, std::vector<int>> changes_;  ///< each differs from the previous, and holds to its contig's next
};

}  // namespace plait::model
