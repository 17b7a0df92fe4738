#pragma once
// From matches to what each call counts as.

#include <vector>

#include "src/compare/piece.hpp"

namespace plait::compare {

/// ALL has every query call, and PASS is a comparison of its own without the filtered ones.
enum Filter : u8 { kAll, kPass };
inline constexpr std::array kFilters = {kAll, kPass};
inline constexpr std::array<std::string_view, 2> kFilterNames = {"ALL", "PASS"};

enum class Decision : u8 {
  kTrue,
  kFalse,
  kUnknown,  ///< outside the confident regions
  kLeftOut,  ///< filtered, or outside the targets
};

enum class Likeness : u8 {
  kNone,
  kNearby,  ///< the other side has an unmatched call within kNearby bases
  kAllele,  ///< the other side has the allele, in another genotype
  kGenotype,
};

inline constexpr int kNearby = 30;

struct Verdict {
  Decision decision = Decision::kLeftOut;
  Likeness likeness = Likeness::kNone;
  bool cut_short = false;
  float score = NAN;  ///< a matched truth call has the lowest of the query calls that it needs
  /// Calls that match together have the same number and the same likeness, kGenotype or kAllele.
  int match = -1;
  /// Calls that match together are all on the boundary unless they are placed alike.
  Placing placing = Placing::kOutside;
};

/// A heterozygous call that both sides have and phase.
struct PhasedSite {
  u64 phase_sets = 0;  ///< the truth's and the query's
  bool swapped = false;
};

struct Verdicts {
  std::vector<Verdict> of_items;
  std::vector<PhasedSite> phased;
  int complex_clusters = 0;
};

Verdicts judge(const LoadedPiece& piece, Filter filter);

}  // namespace plait::compare
