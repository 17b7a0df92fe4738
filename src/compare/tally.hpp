#pragma once
// All that the reports are made from. Pieces are counted apart and added in order.

#include <map>
#include <unordered_map>
#include <vector>

#include "src/compare/counts.hpp"
#include "src/compare/misses.hpp"
#include "src/compare/strata.hpp"

namespace plait::compare {

/// Confident query calls that claim about the same chance of being wrong.
struct ClaimBin {
  static constexpr int kWidth = 10;  ///< in Phred
  static constexpr int kCount = 7;   ///< the last has no upper end

  u64 calls = 0;
  u64 wrong = 0;
  double claimed = 0;  ///< the sum of their chances
};

/// GQ claims the genotype, and QUAL only that the allele is there.
enum Claim : u8 { kGenotypeQuality, kQuality };
inline constexpr std::array kClaims = {kGenotypeQuality, kQuality};
inline constexpr std::array<std::string_view, 2> kClaimNames = {"GQ", "QUAL"};

struct Mistake {
  int contig = 0;
  Item item;
  Likeness likeness = Likeness::kNone;
  Miss miss;  ///< of a truth call
};

/// What is left when query calls under `threshold` are dropped.
struct CurvePoint {
  float threshold = 0;
  Counts counts;
};

class Tally {
 public:
  /// The first of these many are listed.
  static constexpr std::size_t kMaxMistakes = 5000;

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

  /// Over ALL, since a filter cuts off the low claims.
  std::array<std::array<ClaimBin, ClaimBin::kCount>, 2> claims{};
  u64 complex_clusters = 0;
  u64 complex_records = 0;
  /// The rest is of PASS.
  std::vector<Mistake> mistakes;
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
