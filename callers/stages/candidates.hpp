#pragma once

#include <vector>

#include "callers/device/tile_stages.hpp"

namespace plait {

/// A tile's candidates, in one order however they were found.
class Candidates {
 public:
  void arrange(std::span<const FoundCandidate> found, int segments);

  /// Sorted by the start of their spans.
  [[nodiscard]] std::span<const Candidate> of(int segment) const { return by_segment_[segment].of(candidates_); }

 private:
  std::vector<const FoundCandidate*> order_;
  std::vector<Candidate> candidates_;
  std::vector<Extent> by_segment_;
};

}  // namespace plait
