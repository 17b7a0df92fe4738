#pragma once
// Makes references, variants and reads that are already aligned, from a seed.

#include <string>
#include <vector>

#include "tests/support/random.hpp"

namespace plait::test {

/// `removed` bases at `pos` become `added`, on the chromosomes whose bits are set in `copies`.
struct PlantedVariant {
  int pos = 0;
  int removed = 0;
  std::string added;
  unsigned copies = 1;
};

struct SimulatedContig {
  std::string name;
  std::string bases;
  std::vector<PlantedVariant> variants;  ///< sorted, and not overlapping on any chromosome
};

struct Library {
  std::string sample = "SAMPLE";
  int ploidy = 2;
  double depth = 30;
  int read_length = 150;
  int min_fragment = 250;
  int max_fragment = 550;
  /// Errors follow the base qualities; without them every base is right.
  bool errors = true;
  /// As an aligner would, a longer gap, or one nearer than `min_flank` to the read's end, becomes a soft clip.
  int max_gap = 80;
  int min_flank = 10;
};

/// The columns of a SAM record, with 0-based positions.
struct SimulatedRead {
  std::string name;
  int flags = 0;
  std::string contig;
  int pos = 0;
  int mapq = 60;
  std::string cigar;
  int mate_pos = -1;
  int template_length = 0;
  std::string bases;
  std::string quals;
  std::string sample;
};

/// Random bases with a homopolymer or a short tandem repeat about every 400.
std::string random_reference(Random& random, int length);

/// Left-aligned diploid SNPs and indels, about `spacing` apart; those that fall near a repeat change its length.
std::vector<PlantedVariant> random_variants(Random& random, const std::string& reference, int spacing);

/// Pairs of reads, in no order. A fragment shorter than a read runs into the adapter, which is soft-clipped.
std::vector<SimulatedRead> simulate_reads(Random& random, const SimulatedContig& contig, const Library& library);

/// "POS REF ALT GT" as an unphased VCF record has them, for a variant that overlaps no other.
std::string describe(const PlantedVariant& variant, const std::string& reference);

}  // namespace plait::test
