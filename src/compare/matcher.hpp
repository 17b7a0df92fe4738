#pragma once
// Finds the largest sets of truth and query calls that replay into the same sequences. docs/evaluation.md has the
// method.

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
  /// The rest is the result. Matched calls that need each other share a block, which is numbered from 0.
  int block = -1;
  bool flipped = false;    ///< it matched with its alleles in the other order
  bool cut_short = false;  ///< its cluster was too complex to search in full

  [[nodiscard]] bool matched() const { return block >= 0; }
};

struct MatchCounts {
  int blocks = 0;
  int complex_clusters = 0;
};

/// Replays kept at once. Past this the search goes on with the most promising, and may miss matches.
inline constexpr int kMaxReplays = 4096;

/// `entries` are sorted by position, and `ref` covers every call's REF.
MatchCounts match(std::span<Entry> entries, const RefText& ref, MatchLevel level);

}  // namespace plait::compare
