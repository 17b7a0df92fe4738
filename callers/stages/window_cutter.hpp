#pragma once
// Cuts windows, which correspond to GATK's assembly regions, around candidates. A window depends only on nearby
// candidates and on contig coordinates, never on where a tile or a run began (docs/architecture.md, "One answer").

#include <span>

#include "plait/detail/types/tile.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::stages {

/// Candidates closer than this share a stretch.
inline constexpr int kJoinDistance = 40;
/// A stretch longer than two cells of this grid is cut once in each cell that it covers whole.
inline constexpr int kGridCell = 200;

/// Appends the windows that own a wanted position, or one from which a deletion could reach it.
/// `candidates` are sorted by the start of their spans.
void append_windows(std::span<const Candidate> candidates, const Segment& segment, int segment_index, int contig_length,
                    WindowPlan& plan);

}  // namespace plait::stages
