#pragma once
// A piece is the unit of parallel work: the calls of a stretch of one contig, cut where no match can span the gap.

#include <vector>

#include "src/compare/replay.hpp"
#include "src/compare/scope.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::compare {

struct Piece {
  int contig = 0;
  Range range;                  ///< of all its REFs
  std::array<Extent, 2> calls;  ///< for each side, a range of CallSet::by_contig[contig]
};

/// The pieces do not depend on the number of threads.
std::vector<Piece> cut_pieces(const CallSets& sets);

/// Whether a call is outside, wholly in or partly in the confident regions. An insertion includes both adjacent bases.
enum class Containment : u8 { kOutside, kContained, kBoundary };

struct Item {
  const Call* call = nullptr;
  Side side = kTruth;
  Traits traits;
  bool counted = false;
  bool confident = false;
  Containment containment = Containment::kOutside;
};

struct LoadedPiece {
  /// The bases of reference loaded on each side of the calls, for measuring the repeats around them.
  static constexpr int kFlank = 100;

  int contig = 0;
  RefText ref;
  std::vector<Item> items;  ///< of both sides, by position
};

/// Throws if a call's REF is not the reference's.
LoadedPiece load_piece(const Piece& piece, const CallSets& sets, const Scope& scope, const Contig& contig,
                       fasta::Reference& reference);

}  // namespace plait::compare
