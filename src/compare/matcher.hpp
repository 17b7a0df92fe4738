#pragma once
// Finds the largest sets of truth and query calls that give the same haplotypes when applied to the reference. This is
// vcfeval's method (Cleary et al. 2015; docs/evaluation.md). Calls are visited by position, and each path skips the
// call or applies it in either phase. A path is dropped when truth and query differ, and of the paths in one state only
// the best is kept.

#include <span>

#include "src/compare/replay.hpp"

namespace plait::compare {

enum class MatchLevel : u8 {
  kGenotype,  ///< two haplotypes, with the alleles in either order
  kAllele,    ///< one haplotype, with any one ALT of each call
};

struct Entry {
  const Call* call = nullptr;
  Side side = kTruth;
  int item = 0;  ///< the caller's index of the call
  /// This and the rest are results. Calls that match only together share a block; blocks are numbered from 0.
  int block = -1;
  bool flipped = false;      ///< it matched with its alleles in the other order
  bool too_complex = false;  ///< its cluster was too complex to search in full

  [[nodiscard]] bool matched() const { return block >= 0; }
};

struct MatchCounts {
  int blocks = 0;
  int complex_clusters = 0;
};

/// Beyond this many paths, the search continues with the most promising ones and may miss matches.
inline constexpr int kMaxPaths = 4096;

/// `entries` are sorted by position, and `ref` covers every call's REF.
MatchCounts match(std::span<Entry> entries, const RefText& ref, MatchLevel level);

}  // namespace plait::compare
