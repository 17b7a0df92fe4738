#pragma once
// Reads the folders that plait-make-long-reads takes. Their reference, ref.fa.gz, has one contig.

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/genomes.hpp"

namespace plait::test {

/// A read along the forward strand, without its clipped bases.
struct RealRead {
  Range range;
  bool reverse = false;
  int full_length = 0;
  std::vector<std::pair<char, int>> cigar;  ///< of M, I and D
  std::string bases;
  std::string qualities;
};

struct RealSet {
  std::string reference;
  /// For each base, whether it is confident and away from true variants, so that a difference there is an error.
  std::vector<bool> known;
  /// From the first confident base to the last.
  Range span;
  /// Primary alignments with a MAPQ from 20 that overlap `span`.
  std::vector<RealRead> reads;

  [[nodiscard]] bool knows(Range range) const;
};

RealSet read_real_set(const std::filesystem::path& folder);

/// The diploid genome of truth.vcf.gz, with a random phase for each unphased record. `phased` gets it as a VCF.
/// A record is left out of both if it overlaps an earlier one in every phase that it may have.
SimulatedContig read_genome(Random& random, const std::filesystem::path& folder, std::ostream& phased);

}  // namespace plait::test
