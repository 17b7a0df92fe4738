#pragma once
// How the reads of a long-read platform go wrong. There are two kinds of error: a slip changes the length of a repeat
// by whole units, and a burst is any other run of differences that lie close together.
//
// Qualities are text, as in FASTQ. They and the edits of a burst are in the order in which the read was sequenced.

#include <array>
#include <string>
#include <vector>

#include "tests/support/repeat_sites.hpp"

namespace plait::test {

/// The qualities kept for a repeat or a burst include those of this many bases on each side.
inline constexpr int kQualityFlank = 3;
/// Longer repeats slip as those of this length do.
inline constexpr int kLongestRepeat = 40;

/// The ways in which a repeat is read. The first two index the arrays that describe slips.
enum Reading : u8 { kShorter, kLonger, kRight };

struct Burst {
  /// `=` keeps a base, `T` makes a transition and `V` a transversion, `D` deletes a base, and `I` inserts a random one.
  std::string edits;
  std::string qualities;
};

/// A place where many reads have the same burst. The arrays are indexed by strand, with the forward one first.
struct HotSpot {
  std::array<double, 2> shares{};
  std::array<std::vector<Burst>, 2> bursts;
};

/// The variances of the logarithm of a repeat's chance to slip.
struct SlipVariation {
  double of_locus = 0;
  double of_strand = 0;  ///< within a locus
};

/// Reads of about the same accuracy. Each list holds examples, of which one is drawn at a time.
struct ReadGrade {
  double share = 1;
  double burst_rate = 0;  ///< for each base
  std::vector<Burst> bursts;
  /// It multiplies the chance of a slip, for each kind of repeat.
  std::array<double, kRepeatKinds> slip_factors{1, 1, 1, 1, 1, 1};
  /// By kind and Reading. Where a list is empty, the repeat has plain qualities.
  std::array<std::array<std::vector<std::string>, 3>, kRepeatKinds> repeat_qualities;
  /// Those of bases away from errors and repeats. A read takes a stretch of them, and wraps around at the end.
  std::string plain_qualities = "I";
};

/// The chances of losing, and of gaining, 1, 2, 3 and so on units.
using Slips = std::array<std::vector<double>, 2>;

/// One that is left as it is constructed gives reads without errors.
struct LongReadProfile {
  std::string platform;  ///< PL of the read group
  std::vector<int> lengths{15'000};
  std::vector<ReadGrade> grades{1};
  /// By the unit's length less one, and the repeat's length in bases.
  std::array<std::array<Slips, kLongestRepeat + 1>, kLongestUnit> slips;
  /// By kind and Reading.
  std::array<std::array<SlipVariation, 2>, kRepeatKinds> variation{};
  double hot_spot_rate = 0;  ///< for each base of the reference
  std::vector<HotSpot> hot_spots;

  [[nodiscard]] const Slips& slips_of(const RepeatSite& site) const {
    return slips[site.period - 1][min_of(site.range.length(), kLongestRepeat)];
  }
};

/// Rounded from what plait-make-long-reads measures in reads of HG002 from a PacBio Revio.
LongReadProfile hifi_profile();
/// The same for Oxford Nanopore's R10.4.
LongReadProfile nanopore_profile();

}  // namespace plait::test
