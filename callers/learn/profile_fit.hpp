#pragma once
// Fits each library's design and each sample's profile to the cells that learning reads. docs/model.md has the method.

#include <map>
#include <vector>

#include "callers/model/learnt_model.hpp"

namespace plait::learn {

/// A sample's reads at a SNP that at least two of them have.
struct SnpReads {
  int bin = 0;  ///< in its cell
  int alternate = 0;
  int depth = 0;
  int mapq = 0;  ///< the mean of the reads that have it
};

struct LibraryCell {
  int sample = 0;
  std::vector<u32> bases;  ///< by bin
  /// The pairs of reads that have another starting near them, and the sum over those of the share of such neighbours
  /// that have the same two ends.
  int crowded_pairs = 0;
  double same_ends = 0;

  [[nodiscard]] bool has_fixed_ends() const { return 2 * same_ends > crowded_pairs; }
};

struct SampleCell {
  std::vector<SnpReads> snps;
  std::array<int, kUniqueMappingQuality + 1> reads_by_mapq{};
  int paired_reads = 0;
  int discordant_reads = 0;  ///< those whose pair the aligner did not call proper
};

/// The whole bins of one stretch of a contig.
struct CellCensus {
  std::string contig;
  std::vector<u8> gc_classes;  ///< by bin
  std::map<int, LibraryCell> libraries;
  std::map<int, SampleCell> samples;
};

/// Sets the designs and the profiles of `model`.
void fit_profiles(std::span<const CellCensus> cells, model::LearntModel& model);

}  // namespace plait::learn
