#pragma once
// Fits gap penalties and indel priors to the reads at the reference's STRs, by expectation-maximisation as in HipSTR
// (Willems et al. 2017). Each round decides whether a repeat's second most common length is an allele or stutter, and
// then updates the rates of each class of repeat (docs/model.md, "Stutter").

#include <compare>
#include <map>

#include "callers/model/learnt_model.hpp"

namespace plait::learn {

/// Counts of reads whose repeat length differs from an allele's.
struct StutterCounts {
  int longer = 0;
  int shorter = 0;
  int multi_unit = 0;  ///< those of either kind that differ by more than one unit

  auto operator<=>(const StutterCounts&) const = default;
};

/// One library's reads across one repeat.
struct RepeatReads {
  int library = 0;
  int period = 1;
  int copies = 0;
  int first = 0;   ///< reads with the most common length
  int second = 0;  ///< reads with the second most common length
  bool first_is_reference = true;
  bool second_is_reference = false;
  StutterCounts second_change;  ///< how one read of the second length differs from the first
  StutterCounts others;         ///< the reads of all other lengths, relative to the first

  auto operator<=>(const RepeatReads&) const = default;
};

/// The number of repeats with each pattern of reads. It is sorted, so sums over it do not depend on insertion order.
using RepeatCensus = std::map<RepeatReads, i64>;

/// Returns `defaults` with fitted gap tables and indel priors. With little data they stay near the defaults.
model::LearntModel fit_model(const RepeatCensus& census, const model::LearntModel& defaults);

}  // namespace plait::learn
