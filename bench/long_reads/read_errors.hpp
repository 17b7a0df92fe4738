#pragma once
// Sorts the errors of a real read into slips and bursts.

#include <span>
#include <string>
#include <vector>

#include "bench/long_reads/real_set.hpp"
#include "tests/support/long_read_profile.hpp"

namespace plait::test {

struct SeenRepeat {
  int site = 0;   ///< its index
  int units = 0;  ///< that the read gained, or lost if negative
  std::string qualities;
};

struct SeenBurst {
  int pos = 0;
  char leftmost_edit = 0;
  Burst burst;
};

/// Only what lies on the set's known bases.
struct ReadErrors {
  int bases = 0;  ///< of the reference
  int mismatches = 0;
  int insertions = 0;
  int deletions = 0;
  std::vector<SeenRepeat> repeats;  ///< those without a slip too
  std::vector<SeenBurst> bursts;
  std::string plain_qualities;
};

ReadErrors errors_of(const RealRead& read, const RealSet& set, std::span<const RepeatSite> sites);

}  // namespace plait::test
