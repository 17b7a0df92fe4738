#pragma once
// Makes reads that are already aligned, from a seed.

#include <optional>
#include <string>
#include <vector>

#include "tests/support/genomes.hpp"

namespace plait::test {

/// A place that the reference lacks: a copy of `range` with its own variants, whose reads are aligned here.
struct Paralogue {
  Range range;
  std::vector<PlantedVariant> variants;  ///< SNPs, in the contig's positions
  double depth = 10;
  int mapq = 30;
};

struct Library {
  std::string sample = "SAMPLE";
  std::string name;  ///< LB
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
  /// The chance that a fragment loses a unit of a repeat, for each copy past the third; it gains one half as often.
  double stutter = 0;
  /// The chance that a fragment is copied, with no flag; and that it has a wrong base, which its copies share.
  double copies = 0;
  double damage = 0;
  /// If there are any, fragments are captured only around these, unevenly: `depth` is that of the best.
  std::vector<Range> targets;
  std::vector<Paralogue> paralogues;
  /// If there are any, each fragment is one of these, and each has `depth` pairs of reads.
  std::vector<Range> amplicons;
  /// An amplicon's ends are its primers, which have the reference's bases and are soft-clipped.
  int primer_length = 0;
  /// The depth of fragments of only G and C, over that of fragments of only A and T. It is at most 1.
  double gc_bias = 1;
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
  std::string library;
  std::optional<std::string> platform = std::nullopt;  ///< PL of the read group
};

/// The share of fragments that lose a unit of a repeat with this many copies.
double planted_loss(const Library& library, int copies);

/// Pairs of reads, in no order. A fragment shorter than a read runs into the adapter, which is soft-clipped.
std::vector<SimulatedRead> simulate_reads(Random& random, const SimulatedContig& contig, const Library& library);

}  // namespace plait::test
