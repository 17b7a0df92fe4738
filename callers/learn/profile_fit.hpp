#pragma once
// Fits library designs and sample profiles to cells, the intervals that learning samples (docs/model.md).

#include <map>
#include <vector>

#include "callers/learn/allele_counter.hpp"
#include "callers/learn/base_error_fit.hpp"
#include "callers/model/learnt_model.hpp"

namespace plait::learn {

/// A sample's read counts at a SNP with at least two ALT reads.
struct SnpReads {
  int bin = 0;  ///< in its cell
  int alternate = 0;
  int depth = 0;
  int mapq = 0;  ///< the mean over the ALT reads
};

struct LibraryCell {
  int sample = 0;
  std::vector<u32> bases;         ///< by bin
  int pairs_with_neighbours = 0;  ///< read pairs with another pair starting nearby
  double same_ends = 0;           ///< summed over those: the fraction of the neighbours with the same two ends

  [[nodiscard]] bool has_fixed_ends() const { return 2 * same_ends > pairs_with_neighbours; }
};

struct SampleCell {
  std::vector<SnpReads> snps;
  std::array<int, kUniqueMappingQuality + 1> reads_by_mapq{};
  int paired_reads = 0;
  int discordant_reads = 0;  ///< paired reads without the proper-pair flag
  AlleleCensus alleles;
  BaseErrorCensus base_errors;
};

/// The counts in the whole bins of one cell.
struct CellCensus {
  std::string contig;
  std::vector<u8> gc_classes;  ///< by bin
  std::map<int, LibraryCell> libraries;
  std::map<int, SampleCell> samples;
};

/// Sets the designs and the profiles of `model`.
void fit_profiles(std::span<const CellCensus> cells, model::LearntModel& model);

}  // namespace plait::learn
