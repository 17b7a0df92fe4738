#pragma once
// The constants of assembly, shared by the fast assembler and by the oracle that it is tested against.

#include "plait/detail/types/event.hpp"

namespace plait::graph {

/// k goes 21, 35, 49, 63, until a graph has no cycle.
inline constexpr int kFirstK = 21;
inline constexpr int kStepK = 14;
inline constexpr int kLastK = 63;

/// The most distinct k-mers in one graph. A window with more keeps only the events found so far, such as its seeds.
inline constexpr int kMaxKmers = 24576;

inline constexpr int kMaxBranchLength = kMaxIndelLength + 120;
inline constexpr int kMaxWalksPerExit = 8;
inline constexpr int kMaxWalksPerGraph = 128;

/// A dead end rejoins where the reference has its last kTipAnchor bases, for an indel of at most kMaxTipShift.
inline constexpr int kTipAnchor = 8;
inline constexpr int kMaxTipShift = 32;
/// In a diverged stretch the last bases may have a variant. A dead end of kLongTip bases or more is then shortened base
/// by base, down to half its length, and must match kLongTipAnchor bases.
inline constexpr int kLongTip = 60;
inline constexpr int kLongTipAnchor = 11;

/// Costs for aligning what lies between a branch's anchors, and the largest such block.
inline constexpr int kMismatchCost = 4;
inline constexpr int kGapOpenCost = 6;
inline constexpr int kGapExtendCost = 1;
inline constexpr int kMaxAlignedLength = 400;
inline constexpr int kMaxAlignedCells = 32768;

/// What an event costs in an alignment. Of the sets of events that give one sequence, the cheapest is its spelling.
PLAIT_HD inline int alignment_cost(const Event& event) {
  return event.is_snp() ? kMismatchCost : kGapOpenCost + (kGapExtendCost * event.length());
}

/// The values of column - row that a block's alignment may take: all, or for a large block a band around those of its
/// two corners. Empty if there is no room for one.
PLAIT_HD constexpr Range band_of(int rows, int columns) {
  constexpr int kLeastMargin = 8;
  if (max_of(rows, columns) > kMaxAlignedLength) return {};
  if ((rows + 1) * (columns + 1) <= kMaxAlignedCells) return {-rows, columns + 1};
  const Range corners{min_of(0, columns - rows), max_of(0, columns - rows) + 1};
  const int margin = ((kMaxAlignedCells / (rows + 1)) - corners.length()) / 2;
  return margin < kLeastMargin ? Range{} : corners.padded(margin);
}

/// A read shows an assembled event if it has the event's probe: the branch from kProbeLead bases before the event,
/// at least kMinProbeLength long, and longer if the reference has that too.
inline constexpr int kProbeLead = 8;
inline constexpr int kMinProbeLength = 17;
inline constexpr int kMaxProbeLength = 32;

/// A read contradicts an event if its alignment extends this many bases past both sides without showing it.
inline constexpr int kSpanMargin = 2;
/// One change has many representations, and a read contains the probes of all. It votes only for the one in its own
/// alignment: if that spans an event and shows a seed within a probe's length, the event's probe is ignored.
PLAIT_HD constexpr bool are_neighbours(Range span, Range other) { return span.padded(kMaxProbeLength).overlaps(other); }
/// At most this many reads, evenly spaced, choose among haplotypes.
inline constexpr int kMaxVoters = 1024;

/// A read's vote is worth a quarter as much for every chosen haplotype that already explains it.
inline constexpr int kMaxExplained = 8;
PLAIT_HD constexpr u32 vote_weight(int times_explained) {
  return 1U << (2 * (kMaxExplained - min_of(times_explained, kMaxExplained)));
}

/// The count that a k-mer needs if the reads gave `read_kmers` to a window of `ref_kmers`.
PLAIT_HD constexpr u32 prune_threshold(u32 read_kmers, int ref_kmers, int percent) {
  return max_of(2U, static_cast<u32>(u64{read_kmers} * percent / (u64{100} * ref_kmers)));
}

}  // namespace plait::graph
