#pragma once
// A window's distinct events, from its seeds and branches, each with a probe that finds the reads that support it.

#include <array>

#include "graph/branch.hpp"
#include "graph/rules.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::graph {

/// Up to kMaxProbeLength known bases, the first base lowest.
struct Probe {
  u64 bases = 0;
  int length = 0;

  /// The length of the probe's longest prefix that occurs in `text`.
  [[nodiscard]] PLAIT_HD int longest_match(Bases text) const {
    int longest = 0;
    for (int start = 0; start + longest < size_of(text) && longest < length; ++start) {
      const int room = min_of(length, size_of(text) - start);
      int same = 0;
      while (same < room && text[start + same] == ((bases >> (2 * same)) & 3)) ++same;
      longest = max_of(longest, same);
    }
    return longest;
  }
};

struct FoundEvent {
  Event event;
  Probe probe;    ///< from the first branch that has the event
  int seed = -1;  ///< its index among the window's seeds, if it is one
};

struct EventList {
  std::array<FoundEvent, kMaxEvents> found;
  int count;
  bool capped;

  /// Left-aligns an event that lies at `branch_pos` of `branch`, and adds it if it is new and callable.
  PLAIT_HD void add(Event event, const Branch& branch, int branch_pos) {
    const int unaligned_pos = event.pos;
    if (!left_align(event, branch.ref) || !has_known_reference(event, branch.ref)) return;
    int index = 0;
    while (index < count && !(found[index].event == event)) ++index;
    if (index == kMaxEvents) {
      capped = true;
      return;
    }
    if (index == count) found[count++] = {event, {}, -1};
    Probe& probe = found[index].probe;
    if (probe.length > 0) return;
    int pos = max_of(0, branch_pos - (unaligned_pos - event.pos) - kProbeLead);
    for (; probe.length < kMaxProbeLength && pos < branch.length() && branch[pos] != kN; ++pos) {
      probe.bases |= u64{branch[pos]} << (2 * probe.length++);
    }
  }
};

}  // namespace plait::graph
