#pragma once
// Tandem repeats of the reference: polymerases slip in them, and true indels are common there.

#include "plait/detail/event.hpp"

namespace plait {

inline constexpr int kMaxRepeatPeriod = 8;

struct Repeat {
  int period = 1;
  int length = 1;  ///< in bases, so the last copy may be partial
};

/// Whether the unit at `begin`, of which two copies stand there, is not itself a repeat.
PLAIT_HD inline bool is_simplest_unit(Bases ref, int begin, int period) {
  for (int shorter = 1; shorter <= period / 2; ++shorter) {
    int same = 0;
    while (same < period && ref[begin + same] == ref[begin + same + shorter]) ++same;
    if (same == period) return false;
  }
  return true;
}

/// Calls `visit(range, period)` for every maximal run with two copies of a unit, and three bases more than one copy.
/// A run is given once, with its shortest unit.
template <class Visit>
PLAIT_HD void each_repeat(Bases ref, Visit visit, int max_period = kMaxRepeatPeriod) {
  for (int period = 1; period <= max_period; ++period) {
    // Runs that are too short to matter are the rule, so test the last pair of bases that a longer one would need.
    const int needed = max_of(period, 3);
    const auto repeats = [&](int pos) { return ref[pos] == ref[pos + period] && ref[pos] != kN; };
    for (int begin = 0; begin + needed + period <= size_of(ref);) {
      int first = begin + needed;
      while (first > begin && repeats(first - 1)) --first;
      if (first > begin) {
        begin = first;
        continue;
      }
      int end = begin + needed;
      while (end + period < size_of(ref) && repeats(end)) ++end;
      if (is_simplest_unit(ref, begin, period)) visit(Range{begin, end + period}, period);
      begin = end + 1;
    }
  }
}

/// The repeat that an indel lengthens or shortens: its unit, and how much of it the reference has there.
PLAIT_HD inline Repeat repeat_of(const Event& indel, Bases ref) {
  const int length = indel.length();
  int period = 1;
  for (; period < length; ++period) {
    bool tiles = length % period == 0;
    for (int i = period; tiles && i < length; ++i)
      tiles = indel_base(indel, ref, i) == indel_base(indel, ref, i - period);
    if (tiles) break;
  }
  return {period, rightmost_end(indel, ref) - indel.pos};
}

}  // namespace plait
