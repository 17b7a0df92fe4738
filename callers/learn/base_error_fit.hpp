#pragma once
// Learns the rates of wrong bases by strand and context (docs/low-fractions.md).

#include <vector>

#include "callers/model/base_errors.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// The sites of one context, on either strand.
struct ContextErrors {
  struct Site {
    int wrong;
    int depth;
    bool may_be_variant;  ///< by the reads of both strands
  };

  i64 sites = 0;
  double bases = 0;
  double base_pairs = 0;  ///< the sum of depth * (depth - 1)
  i64 lone_errors = 0;
  std::vector<Site> repeated;  ///< the sites with two wrong bases or more
};

/// By context, or empty if nothing was counted.
using BaseErrorCensus = std::vector<ContextErrors>;

/// `indices` are one sample's reads, without PCR duplicates.
BaseErrorCensus count_base_errors(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref, Range cell);

void add_base_errors(const BaseErrorCensus& more, BaseErrorCensus& census);

model::BaseErrors fit_base_errors(BaseErrorCensus census);

}  // namespace plait::learn
