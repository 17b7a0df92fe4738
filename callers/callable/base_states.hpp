#pragma once
// The states of bases on the host: those without reads, and those where the genotyper knows more than the alignments.

#include <vector>

#include "callers/callable/survey.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::callable {

/// Appends a run, or extends the last if they touch and have one state.
void append_run(StateRun run, std::vector<StateRun>& runs);

/// Appends the runs of a range that has no reads.
void append_unread(Range range, RefView ref, std::vector<StateRun>& runs);

/// Where a gVCF has a record or an unresolved window, that decides whether the bases are callable. `gvcf` has the
/// finished records of one sample. All lists are sorted.
std::vector<StateRun> with_calls(std::span<const StateRun> runs, std::span<const Variant> gvcf,
                                 std::span<const Range> unresolved);

}  // namespace plait::callable
