#pragma once

#include <array>
#include <map>
#include <ostream>
#include <vector>

#include "tests/support/long_read_profile.hpp"

namespace plait::test {

inline Reading reading_of(int units) {
  if (units == 0) return kRight;
  return units < 0 ? kShorter : kLonger;
}

/// How each repeat of a real set was read.
class SlipCounts {
 public:
  void add(const RepeatSite& site, bool reverse, int units);

  /// Sets the profile's slips and their variation.
  void fill(LongReadProfile& profile) const;

  /// A line for each kind of repeat.
  void report(const LongReadProfile& profile, std::ostream& out) const;

 private:
  struct Locus {
    RepeatSite site;
    std::array<double, 2> depths{};                ///< by strand
    std::array<std::array<double, 3>, 2> reads{};  ///< by strand and Reading
    std::vector<int> slips;                        ///< in units
  };

  [[nodiscard]] Slips slips_near(int period, int length) const;
  [[nodiscard]] SlipVariation variation_of(int kind, Reading reading, const LongReadProfile& profile) const;

  /// By period and length, and then by position.
  std::map<std::pair<int, int>, std::map<int, Locus>> loci_;
};

}  // namespace plait::test
