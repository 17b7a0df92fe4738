#pragma once
// The unit of work: the calls of a stretch that no match reaches out of.

#include <vector>

#include "src/compare/replay.hpp"
#include "src/compare/scope.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::compare {

struct Piece {
  int contig = 0;
  Range range;                  ///< of all its REFs
  std::array<Extent, 2> calls;  ///< of each side, in its contig's
};

/// The same pieces for any number of threads.
std::vector<Piece> cut_pieces(const CallSets& sets);

/// How a call lies to the confident regions. An insertion takes up the bases on both its sides.
enum class Placing : u8 { kOutside, kContained, kBoundary };

struct Item {
  const Call* call = nullptr;
  Side side = kTruth;
  Traits traits;
  bool counted = false;
  bool confident = false;
  Placing placing = Placing::kOutside;
};

struct LoadedPiece {
  /// Reference on each side of the calls, for telling the repeats that they lie in.
  static constexpr int kFlank = 100;

  int contig = 0;
  RefText ref;
  std::vector<Item> items;  ///< of both sides, by position
};

/// Throws if a call's REF is not the reference's.
LoadedPiece load_piece(const Piece& piece, const CallSets& sets, const Scope& scope, const Contig& contig,
                       fasta::Reference& reference);

}  // namespace plait::compare
