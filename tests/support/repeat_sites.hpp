#pragma once
// Divides a sequence into the repeats at which long reads slip.

#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::test {

inline constexpr int kLongestUnit = 6;
/// Repeats of one kind share their qualities and their variation: homopolymers from 2, 4, 7 and 12 bases, and then
/// repeats of longer units that have fewer than 16 bases, and more.
inline constexpr int kRepeatKinds = 6;

struct RepeatSite {
  Range range;
  int period = 1;

  [[nodiscard]] int kind() const;
};

/// Homopolymers from 2 bases and tandem repeats from 8 bases and three units. They are sorted and do not overlap.
std::vector<RepeatSite> repeat_sites(std::string_view bases);

}  // namespace plait::test
