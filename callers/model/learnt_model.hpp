#pragma once
// The parameters learnt from the reads. All values are integers, exactly as the VCF header stores them.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "callers/model/base_errors.hpp"
#include "callers/model/coverage.hpp"
#include "callers/model/sample_checks.hpp"
#include "callers/model/typical_depth.hpp"
#include "plait/detail/base/phred.hpp"
#include "plait/detail/types/read.hpp"
#include "plait/detail/types/repeats.hpp"

namespace plait::model {

/// Repeats with more whole units than this count as having this many.
inline constexpr int kMaxRepeatUnits = 24;

template <class T>
struct ByRepeat {
  std::array<std::array<T, kMaxRepeatUnits + 1>, kMaxRepeatPeriod> rows{};  ///< [period - 1][whole units]

  T& at(int period, int copies) { return rows[period - 1][std::min(copies, kMaxRepeatUnits)]; }
  [[nodiscard]] PLAIT_HD const T& at(int period, int copies) const {
    return rows[period - 1][min_of(copies, kMaxRepeatUnits)];
  }
  [[nodiscard]] PLAIT_HD const T& operator[](Repeat repeat) const {
    return at(repeat.period, repeat.length / repeat.period);
  }
  friend bool operator==(const ByRepeat&, const ByRepeat&) = default;
};

/// Phred-scaled probabilities that a read opens a gap at one base of a repeat, and that a gap extends by one base.
struct GapTables {
  ByRepeat<u8> insertion;
  ByRepeat<u8> deletion;
  std::array<u8, kMaxRepeatPeriod> extension{};

  friend bool operator==(const GapTables&, const GapTables&) = default;
};

/// Where a library's fragments lie: anywhere, around capture targets, or between fixed ends (amplicons, RAD-seq).
enum class Design : u8 { kShotgun, kTargeted, kFixedEnds };
inline constexpr std::array<std::string_view, 3> kDesignNames = {"shotgun", "targeted", "fixed-ends"};

/// Phred values by a base's quality, in classes of kQualityStep.
struct ByQuality {
  static constexpr int kQualityStep = 3;
  static constexpr int kClasses = 21;

  std::array<u8, kClasses> phreds{};

  PLAIT_HD static int class_of(int quality) { return min_of(quality / kQualityStep, kClasses - 1); }
  PLAIT_HD u8 operator[](int quality) const { return phreds[class_of(quality)]; }
  friend bool operator==(const ByQuality&, const ByQuality&) = default;
};

/// A long read's base quality speaks of gaps as much as of wrong bases. These tables tell them apart.
struct LongReadErrors {
  Platform platform = Platform::kShort;  ///< the rest is unused for short reads
  /// Outside repeats. A deletion goes by the lower quality of the two bases beside it.
  ByQuality substitution;
  ByQuality insertion;
  ByQuality deletion;
  u8 extension = 0;
  /// By its length. In a long one, an error is often of several bases.
  std::array<u8, kMaxRepeatUnits + 1> homopolymer_extension{};
  /// What those tables predict for the mean base of a repeat. A repeat without units stands for all other bases.
  ByRepeat<u8> predicted_insertion;
  ByRepeat<u8> predicted_deletion;

  [[nodiscard]] PLAIT_HD bool are_long() const { return platform != Platform::kShort; }
  friend bool operator==(const LongReadErrors&, const LongReadErrors&) = default;
};
inline constexpr Range kLongReadPhreds{1, 61};

struct LibraryModel {
  LibraryName name;
  GapTables gaps;
  LongReadErrors long_reads{};

  friend bool operator==(const LibraryModel&, const LibraryModel&) = default;
};

/// A sample's variant rates as multiples of a human's. Each is a power of two from 1 to kMaxDivergence.
struct Divergence {
  int heterozygous = 1;
  int homozygous = 1;

  friend bool operator==(const Divergence&, const Divergence&) = default;
};
inline constexpr int kMaxDivergence = 256;

/// Phred-scaled odds that a site's minor allele has this fraction of the reads rather than half.
struct AlleleBalance {
  int third = 20;    ///< as in a trisomy
  int quarter = 27;  ///< as where one allele is amplified less
  int tenth = 30;    ///< as with contamination

  friend bool operator==(const AlleleBalance&, const AlleleBalance&) = default;
};
inline constexpr int kMaxBalancePhred = 40;

/// How a sample differs from a human genome that was sequenced evenly and aligned by BWA.
struct SampleProfile {
  Divergence divergence;
  AlleleBalance balance;
  int best_mapq = kUniqueMappingQuality;  ///< the MAPQ that its aligner gives a uniquely mapped read
  int chimeras = 27;  ///< Phred odds of false alleles in a tenth of the reads, against a human's heterozygous variant
  EvenCoverage coverage;
  bool is_missing = false;  ///< a stored model lacks it, or the design of one of the sample's libraries

  friend bool operator==(const SampleProfile&, const SampleProfile&) = default;
};

struct SampleModel {
  std::string name;
  TypicalDepth depth;
  SampleProfile profile;
  SampleChecks checks{};
  std::optional<BaseErrors> base_errors = std::nullopt;  ///< learnt only for calls at low fractions

  friend bool operator==(const SampleModel&, const SampleModel&) = default;
};

/// Libraries and samples are sorted by name.
struct LearntModel {
  std::vector<LibraryModel> libraries;
  std::vector<SampleModel> samples;
  ByRepeat<u8> indel_priors;    ///< Phred-scaled prior that a sample is heterozygous for a given one-unit indel
  std::vector<Design> designs;  ///< by library

  friend bool operator==(const LearntModel&, const LearntModel&) = default;
};

/// Phred values outside repeats, and their lower bounds inside repeats.
inline constexpr u8 kDefaultGapOpen = 45;
inline constexpr u8 kDefaultGapExtension = 10;
inline constexpr u8 kDefaultIndelPrior = 42;
inline constexpr u8 kLowestGapOpen = 12;
inline constexpr u8 kLowestGapExtension = 1;
inline constexpr u8 kLowestIndelPrior = 6;

/// The fraction of reads that gain (or lose) units of a repeat, given the Phred-scaled gap opening and extension.
PLAIT_HD inline double stutter_rate(int period, int copies, double open, double extension) {
  // Sums over n: a gap of n units opens at any base of the repeat, extends over n * period bases, and then closes.
  const double extends = probability_of(extension);
  const double within_unit = probability_of(extension * (period - 1));
  return copies * period * probability_of(open) * within_unit * (1 - extends) / (1 - (within_unit * extends));
}

/// The starting point of a fit, and its result for a file without repeats. `stutter_shift` lowers the Phred-scaled gap
/// opening of long repeats.
LearntModel default_model(std::span<const LibraryName> libraries, int stutter_shift = 0);

/// Gives a library of long reads the starting point for its platform.
void set_platform(Platform platform, LibraryModel& library);

/// A model with the same values inside and outside repeats.
LearntModel flat_model(std::span<const LibraryName> libraries);

}  // namespace plait::model
