#pragma once
// Turns matches into the GA4GH decisions (Krusche et al. 2019). A diploid round matches genotypes, and a haploid round
// then matches the alleles of the remaining calls.

#include <vector>

#include "src/compare/piece.hpp"

namespace plait::compare {

/// ALL has every query call, and PASS is a comparison of its own without the filtered ones.
enum Filter : u8 { kAll, kPass };
inline constexpr std::array kFilters = {kAll, kPass};
inline constexpr std::array<std::string_view, 2> kFilterNames = {"ALL", "PASS"};

enum class Decision : u8 {
  kTrue,     ///< TP
  kFalse,    ///< FN for the truth, FP for the query
  kUnknown,  ///< UNK: outside the confident regions
  kLeftOut,  ///< filtered, or outside the targets
};

/// hap.py's BK field: `.`, lm, am and gm.
enum class MatchKind : u8 {
  kNone,
  kNearby,  ///< the other side has an unmatched call within kNearbyBases
  kAllele,  ///< the other side has the allele, in another genotype
  kGenotype,
};

inline constexpr int kNearbyBases = 30;

struct Verdict {
  Decision decision = Decision::kLeftOut;
  MatchKind match_kind = MatchKind::kNone;
  bool too_complex = false;
  float score = NAN;  ///< a truth TP has the lowest score of the query calls that match it
  /// Calls that match together share this number and their match kind, kGenotype or kAllele.
  int match = -1;
  /// Calls that match together are all on the boundary unless all have the same containment.
  Containment containment = Containment::kOutside;
};

/// A heterozygous TP that is phased in both files.
struct PhasedSite {
  u64 phase_sets = 0;  ///< the truth's and the query's
  bool swapped = false;
};

struct Verdicts {
  std::vector<Verdict> of_items;
  std::vector<PhasedSite> phased;
  int complex_clusters = 0;
};

Verdicts decide(const LoadedPiece& piece, Filter filter);

}  // namespace plait::compare
