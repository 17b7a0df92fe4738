#pragma once
// What --qc counts of one sample. Tallies of consecutive segments, and of consecutive shards, add up.

#include <map>
#include <optional>

#include "callers/callable/base_states.hpp"

namespace plait::qc {

inline std::optional<double> ratio(u64 part, u64 whole) {
  return whole == 0 ? std::nullopt : std::optional(static_cast<double>(part) / static_cast<double>(whole));
}

struct Depths {
  u64 length = 0;
  u64 sum = 0;
  int min = 0;
  int max = 0;

  [[nodiscard]] double mean() const { return ratio(sum, length).value_or(0); }
  void add(const Depths& more);
};

/// Bases by callable::BaseState.
struct StateCounts {
  std::array<u64, callable::kStateNames.size()> bases{};
  u64 absent = 0;  ///< those other than N where the sample has ploidy 0, such as a woman's Y

  u64 operator[](callable::BaseState state) const { return bases[static_cast<int>(state)]; }
  [[nodiscard]] u64 total() const;
  [[nodiscard]] bool is_absent() const { return absent > 0 && !callable_share(); }
  /// Of the bases that are neither N nor absent.
  [[nodiscard]] std::optional<double> callable_share() const;
  void add(callable::BaseState state, int count, bool are_absent);
  void add(const StateCounts& more);
};

struct ContigTally {
  Depths depths;
  std::vector<u64> histogram;  ///< bases by depth
  u64 n_bases = 0;

  [[nodiscard]] double mean_without_n() const { return ratio(depths.sum, depths.length - n_bases).value_or(0); }
  void add(const ContigTally& more);
};

/// A table lists this many gaps of a target.
inline constexpr int kMostListedGaps = 20;

/// A part of the plan, a target or a gene.
struct RegionTally {
  Depths depths;
  StateCounts states;
  std::vector<std::pair<int, callable::StateRun>> gaps;  ///< by contig: those that are listed, and one more

  /// These two take what lies after the bases so far.
  void add_gap(int contig, callable::StateRun gap);
  void add(const RegionTally& more);
};

/// Allele balance is counted in steps of 5%.
inline constexpr int kBalanceSteps = 20;

/// The passing germline calls with an ALT.
struct VariantTally {
  u64 records = 0;
  u64 het = 0;
  u64 hom_alt = 0;
  u64 transitions = 0;
  u64 transversions = 0;
  std::array<u64, kBalanceSteps + 1> balance{};  ///< SNPs by the ALT's share of AD

  void count(const Variant& record, int sample);
  void add(const VariantTally& more);
};

struct Tally {
  std::map<int, ContigTally> contigs;
  std::map<int, Depths> chart;       ///< by the plan's bin
  std::map<int, RegionTally> parts;  ///< by the plan's part; empty without targets
  StateCounts states;
  std::map<int, callable::LibraryCounts> libraries;  ///< by their index within the sample
  VariantTally variants;

  [[nodiscard]] callable::LibraryCounts library(int index) const {
    return libraries.contains(index) ? libraries.at(index) : callable::LibraryCounts();
  }
  void add(const Tally& more);
};

}  // namespace plait::qc
