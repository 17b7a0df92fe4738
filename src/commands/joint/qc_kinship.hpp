#pragma once
// Measures kinship on a bounded set of SNPs, the markers, with the KING-robust estimator (Manichaikul et al. 2010).

#include <compare>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::joint {

/// With this many common SNPs, the estimate's standard error is under the spread of true kinship among siblings.
inline constexpr int kMostMarkers = 32'768;
/// Markers that are this close are mostly inherited together: it is about 10 cM in humans.
inline constexpr int kStretchBases = 10'000'000;

struct MarkerPlace {
  int contig = 0;
  int pos = 0;

  auto operator<=>(const MarkerPlace&) const = default;
};

/// Bit 0 says that the sample has REF, and bit 1 that it has ALT.
enum class Dosage : u8 { kUnknown, kHomRef, kHomAlt, kHet };

/// Counts over the markers at which both samples of a pair have a dosage.
struct PairCounts {
  int sites = 0;
  int first_het = 0;
  int second_het = 0;
  int both_het = 0;
  int ibs0 = 0;  ///< opposite homozygotes

  [[nodiscard]] int fewer_hets() const { return min_of(first_het, second_het); }
  /// The sum of the squared differences in copies of the ALT.
  [[nodiscard]] int squared_distance() const { return first_het + second_het - (2 * both_het) + (4 * ibs0); }
  /// There is none unless both samples have a het.
  [[nodiscard]] std::optional<double> kinship() const;
  /// The standard error of `kinship` for unrelated samples at unlinked markers. That of relatives is smaller.
  [[nodiscard]] double standard_error() const;
};

/// The two bits of the dosages at 64 markers, or of 64 samples.
struct DosageBits {
  u64 ref = 0;
  u64 alt = 0;
};

struct MarkerPlanes {
  std::vector<std::vector<DosageBits>> by_sample;  ///< the markers are in the order of their ranks
  int markers = 0;
  int stretches = 0;  ///< those of kStretchBases that have a marker

  /// Counts over the first `most_markers`, which is a multiple of 64.
  [[nodiscard]] PairCounts compare(int first, int second, int most_markers = kMostMarkers) const;
};

/// Keeps the kMostMarkers SNPs of lowest rank. Common SNPs rank before others, and then a hash of the place decides.
class MarkerPanel {
 public:
  explicit MarkerPanel(int samples) : samples_(samples) {}

  void offer(MarkerPlace place, std::span<const Dosage> dosages);
  /// Leaves the panel empty.
  MarkerPlanes take_planes();

 private:
  struct Marker {
    MarkerPlace place;
    std::vector<DosageBits> dosages;
  };

  int samples_;
  std::map<std::pair<bool, u64>, Marker> by_rank_;
};

}  // namespace plait::joint
