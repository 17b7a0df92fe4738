#pragma once
// What is learnt from a file's reads. All values are whole numbers, exactly as the VCF header has them.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "callers/repeats.hpp"
#include "callers/typical_depth.hpp"

namespace plait {

/// Repeats with more whole copies than this count as having this many.
inline constexpr int kMaxCopies = 24;

template <class T>
struct ByRepeat {
  std::array<std::array<T, kMaxCopies + 1>, kMaxRepeatPeriod> rows{};  ///< [period - 1][whole copies]

  T& at(int period, int copies) { return rows[period - 1][std::min(copies, kMaxCopies)]; }
  [[nodiscard]] PLAIT_HD const T& at(int period, int copies) const {
    return rows[period - 1][min_of(copies, kMaxCopies)];
  }
  [[nodiscard]] PLAIT_HD const T& operator[](Repeat repeat) const {
    return at(repeat.period, repeat.length / repeat.period);
  }
  friend bool operator==(const ByRepeat&, const ByRepeat&) = default;
};

/// Phred values of the chances that a read opens a gap at one base of a repeat, and that a gap goes on for another
/// base.
struct GapTables {
  ByRepeat<u8> insertion;
  ByRepeat<u8> deletion;
  std::array<u8, kMaxRepeatPeriod> extension{};

  friend bool operator==(const GapTables&, const GapTables&) = default;
};

struct LibraryName {
  std::string sample;
  std::string library;  ///< empty if the read groups name none

  friend auto operator<=>(const LibraryName&, const LibraryName&) = default;
};

struct LibraryModel {
  LibraryName name;
  GapTables gaps;

  friend bool operator==(const LibraryModel&, const LibraryModel&) = default;
};

struct SampleModel {
  std::string name;
  TypicalDepth depth;

  friend bool operator==(const SampleModel&, const SampleModel&) = default;
};

/// Libraries and samples are sorted by name.
struct LearntModel {
  std::vector<LibraryModel> libraries;
  std::vector<SampleModel> samples;
  ByRepeat<u8> indel_priors;  ///< Phred values of the chance that a sample has one copy of a given one-unit indel

  friend bool operator==(const LearntModel&, const LearntModel&) = default;
};

/// Outside repeats, and the bounds of the values inside.
inline constexpr u8 kPlainOpen = 45;
inline constexpr u8 kPlainExtension = 10;
inline constexpr u8 kPlainIndelPrior = 42;
inline constexpr u8 kLowestOpen = 12;
inline constexpr u8 kLowestExtension = 1;
inline constexpr u8 kLowestIndelPrior = 6;

/// What a fit starts from, and what a file without repeats ends with. Reads slip in long repeats `slippage` Phred units
/// more often than is usual.
LearntModel default_model(std::span<const LibraryName> libraries, int slippage = 0);

/// The same values in and outside repeats.
LearntModel flat_model(std::span<const LibraryName> libraries);

}  // namespace plait
