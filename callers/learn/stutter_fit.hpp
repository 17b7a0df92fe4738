#pragma once
// Fits gap values and indel priors to what reads show at the reference's repeats. docs/model.md has the method.

#include <compare>
#include <map>

#include "callers/model/learnt_model.hpp"

namespace plait::learn {

/// Reads that differ from an allele, by the way in which they do.
struct StutterCounts {
  int longer = 0;
  int shorter = 0;
  int far = 0;  ///< of both kinds, those that are more than one unit off

  auto operator<=>(const StutterCounts&) const = default;
};

/// One library's reads across one repeat.
struct RepeatReads {
  int library = 0;
  int period = 1;
  int copies = 0;
  int first = 0;   ///< the reads with the commonest length
  int second = 0;  ///< and with the next
  bool first_is_reference = true;
  bool second_is_reference = false;
  StutterCounts second_way;  ///< one of `second` against `first`
  StutterCounts others;      ///< against `first`

  auto operator<=>(const RepeatReads&) const = default;
};

/// How many repeats looked alike. Being sorted, it gives the same sums in whatever order it was filled.
using RepeatCensus = std::map<RepeatReads, i64>;

/// Moves `defaults` as far as the census gives reason to.
model::LearntModel fit_model(const RepeatCensus& census, const model::LearntModel& defaults);

}  // namespace plait::learn
