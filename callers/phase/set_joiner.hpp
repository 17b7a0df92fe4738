#pragma once
// Gives the sets that a segment continues the names and the haplotypes that they have before it.

#include <map>

#include "callers/phase/phase_sets.hpp"

namespace plait::phase {

struct Renaming {
  int from;  ///< the position of the provisional name
  SetName to;
  bool flips;
};

/// Both apply all `renamings` at once.
void rename_sets(std::span<const Renaming> renamings, int sample, std::span<Variant> records);
void rename_sets(std::span<const Renaming> renamings, std::span<ReadSide> read_sides);

/// Takes one sample's segments in order.
class SetJoiner {
 public:
  /// A set whose earlier part was in none of the segments keeps its name.
  std::vector<Renaming> join(const SegmentPhase& segment);

  /// Whether a set with a group from `recent` on may go on from a group before `first`, which no segment had.
  [[nodiscard]] bool lacks_a_start(int first, int recent) const;

 private:
  struct Known {
    SetName name;
    bool flipped;
    std::optional<int> missing;  ///< the earlier group of its set, if that was not known
  };

  int contig_ = -1;
  std::map<int, Known> groups_;  ///< the recent ones, by position
};

}  // namespace plait::phase
