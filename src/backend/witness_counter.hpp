#pragma once

#include <vector>

#include "plait/detail/window.hpp"
#include "src/reads/read_set.hpp"

namespace plait {

/// Counts, at each position, the fragments that speak for the reference and against it.
class WitnessCounter {
 public:
  /// A share `contamination` of the fragments is someone else's.
  explicit WitnessCounter(double contamination);

  /// For the positions of `range`. `ref` may be empty only if `own_reads` is. Valid until the next call.
  std::span<const Witnesses> count(const ReadSet& reads, Extent own_reads, RefView ref, int sample, Range range);

 private:
  /// How far the repeats over a position go on.
  struct RepeatReach {
    u16 back = 0;
    u16 forth = 0;  ///< 0 outside repeats
  };

  void find_repeats(RefView ref);
  /// The first and last positions, half-open, at which an alignment that begins or ends here rules out an indel.
  [[nodiscard]] int sure_from(int begin, RefView ref) const;
  [[nodiscard]] int sure_until(int end, RefView ref) const;
  void observe(const Read& read, RefView ref);
  void observe_bases(const Read& read, const Block& block, RefView ref, Range own, Range sure);
  void add(Range range, int Witnesses::* field, int amount);
  void add_against(Range range, int phred);

  int max_weight_;
  Range range_;
  std::vector<RepeatReach> repeats_;
  std::vector<Witnesses> steps_;  ///< differences from the position before, until they are summed
};

}  // namespace plait
