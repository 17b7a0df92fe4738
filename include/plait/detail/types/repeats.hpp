#pragma once
// Tandem repeats of the reference: polymerases slip in them, and true indels are common there.

#include "plait/detail/types/event.hpp"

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

/// Calls `visit(range, period)` for every maximal run that starts in `starts`, with two copies of a unit of this
/// length that is no repeat itself, and three bases more than one copy.
template <class Visit>
PLAIT_HD void each_repeat_of(int period, Bases ref, Range starts, Visit visit) {
  // Runs that are too short to matter are the rule, so test the last pair of bases that a longer one would need.
  const int needed = max_of(period, 3);
  const auto repeats = [&](int pos) {
    return pos + period < size_of(ref) && ref[pos] == ref[pos + period] && ref[pos] != kN;
  };
  int begin = starts.begin;
  while (begin > 0 && begin < starts.end && repeats(begin - 1)) ++begin;
  while (begin < starts.end) {
    int first = begin + needed;
    while (first > begin && repeats(first - 1)) --first;
    if (first > begin) {
      begin = first;
      continue;
    }
    int end = begin + needed;
    while (repeats(end)) ++end;
    if (is_simplest_unit(ref, begin, period)) visit(Range{begin, end + period}, period);
    begin = end + 1;
  }
}

/// The same for all starts and periods.
template <class Visit>
PLAIT_HD void each_repeat(Bases ref, Visit visit) {
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) each_repeat_of(period, ref, {0, size_of(ref)}, visit);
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
