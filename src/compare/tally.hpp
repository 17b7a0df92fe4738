#pragma once
// The counts behind all reports. Each piece is counted on its own, and the tallies are added in genome order.

#include <map>
#include <unordered_map>
#include <vector>

#include "src/compare/counts.hpp"
#include "src/compare/misses.hpp"
#include "src/compare/strata.hpp"

namespace plait::compare {

/// A calibration bin: the confident query calls whose GQ or QUAL is in one range.
struct CalibrationBin {
  static constexpr int kWidth = 10;  ///< in Phred
  static constexpr int kCount = 7;   ///< the last has no upper end

  u64 calls = 0;
  u64 wrong = 0;
  double claimed = 0;  ///< the sum of the error probabilities that they state
};

/// GQ states the confidence in the genotype, and QUAL only that the allele is present.
enum Claim : u8 { kGenotypeQuality, kQuality };
inline constexpr std::array kClaims = {kGenotypeQuality, kQuality};
inline constexpr std::array<std::string_view, 2> kClaimNames = {"GQ", "QUAL"};

/// An FN or FP that the report lists.
struct ListedError {
  int contig = 0;
  Item item;
  MatchKind match_kind = MatchKind::kNone;
  Miss miss;  ///< of a truth call
};

/// A point of a ROC curve: the counts without the query calls that score under `threshold`.
struct CurvePoint {
  float threshold = 0;
  Counts counts;
};

class Tally {
 public:
  static constexpr std::size_t kMaxListedErrors = 5000;

  explicit Tally(std::size_t strata = 0) : cells_(strata) {}

  void count(const LoadedPiece& piece, const std::array<const Verdicts*, 2>& verdicts, const Strata& strata,
             const CallSet& query);
  void add(const Tally& later);

  [[nodiscard]] const Counts& of(Filter filter, Subtype subtype, int stratum = 0) const {
    return cells_[stratum][filter][static_cast<int>(subtype)];
  }
  [[nodiscard]] Counts of(Filter filter, Type type, int stratum = 0) const;

  /// From the highest threshold down.
  [[nodiscard]] std::vector<CurvePoint> curve(Filter filter, Type type) const;

  /// From the ALL comparison, since filters remove the low qualities.
  std::array<std::array<CalibrationBin, CalibrationBin::kCount>, 2> claims{};
  u64 complex_clusters = 0;
  u64 complex_records = 0;
  /// This and the phasing counts are from the PASS comparison.
  std::vector<ListedError> listed_errors;
  u64 phased_pairs = 0;
  u64 switches = 0;

 private:
  void count_item(const Item& item, Filter filter, const Verdict& verdict, std::span<const int> strata);
  void count_claims(const Call& call, const Verdict& verdict);

  std::vector<std::array<std::array<Counts, kSubtypeNames.size()>, 2>> cells_;  ///< [stratum][filter][subtype]
  std::array<std::array<std::map<float, Counts>, 2>, 2> by_score_;              ///< [filter][type]
  int contig_ = -1;
  std::vector<PhasedSite> phased_;              ///< a piece's, until it is added
  std::unordered_map<u64, bool> last_swapped_;  ///< for each pair of phase sets of `contig_`
};

}  // namespace plait::compare
