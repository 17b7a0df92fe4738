#pragma once
// The types that pass between a device and the host for calls at low fractions (docs/low-fractions.md).

#include <array>
#include <span>

#include "callers/model/learnt_model.hpp"

namespace plait::fractions {

/// A SNP or a left-aligned indel that the reads' alignments show.
struct SeenAllele {
  int segment = 0;
  Event event;
};

/// Where a segment's alleles are wanted, and the fraction that they must come near. At 0 none are.
struct SegmentSearch {
  Range range;
  double min_fraction = 0;
};

struct Support {
  int ref = 0;
  int alt = 0;
  int other = 0;

  [[nodiscard]] int depth() const { return ref + alt + other; }
  [[nodiscard]] double fraction() const { return alt == 0 ? 0 : static_cast<double>(alt) / depth(); }
};

/// Sets of reads in each of which a true allele has the same fraction. Errors of sequencing keep to one strand, those
/// of damaged DNA to one orientation of the pair, and those of alignment to the reads' ends.
enum class Stratum : u8 { kForward, kReverse, kFirstIsForward, kFirstIsReverse, kAwayFromEnds };
inline constexpr int kStrata = 5;

/// One sample's evidence for an allele, from all its reads.
struct AlleleCounts {
  Support fragments;
  std::array<Support, kStrata> reads;
  u64 ref_mapq_squares = 0;  ///< of the fragments
  u64 alt_mapq_squares = 0;

  [[nodiscard]] const Support& operator[](Stratum stratum) const { return reads[static_cast<int>(stratum)]; }
};

struct CountRequest {
  std::span<const SeenAllele> alleles;     ///< sorted by segment and event
  std::span<const model::Design> designs;  ///< by library
  bool merge_duplicates = true;
};

}  // namespace plait::fractions
