#pragma once
// Short tandem repeats (STRs) of the reference, where both stutter and true indels are common.

#include "plait/detail/types/event.hpp"

namespace plait {

inline constexpr int kMaxRepeatPeriod = 8;

struct Repeat {
  int period = 1;
  int length = 1;  ///< in bases, so the last copy may be partial
};

/// Whether the unit at `begin`, which occurs there at least twice, is not itself a repeat of a shorter unit.
PLAIT_HD inline bool is_simplest_unit(Bases ref, int begin, int period) {
  for (int shorter = 1; shorter <= period / 2; ++shorter) {
    int same = 0;
    while (same < period && ref[begin + same] == ref[begin + same + shorter]) ++same;
    if (same == period) return false;
  }
  return true;
}

/// Calls `visit(range, period)` for every maximal tandem repeat of this period that starts in `starts`. It must have at
/// least two units and `period` + 3 bases, and its unit must not be a repeat itself.
template <class Visit>
PLAIT_HD void each_repeat_of(int period, Bases ref, Range starts, Visit visit) {
  // Most runs are too short, so test backwards from the last base that a long enough run needs, and skip on a mismatch.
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

/// The same for at least those that overlap `part`.
template <class Visit>
PLAIT_HD void each_repeat_over(Bases ref, Range part, Visit visit) {
  for (int period = 1; period <= kMaxRepeatPeriod && !part.empty(); ++period) {
    int first = max_of(0, part.begin - period);
    while (first > 0 && ref[first - 1] == ref[first - 1 + period] && ref[first - 1] != kN) --first;
    each_repeat_of(period, ref, {first, part.end}, visit);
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
