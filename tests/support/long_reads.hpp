#pragma once
// Makes long reads that are already aligned, from a seed.

#include <functional>
#include <string>
#include <vector>

#include "tests/support/long_read_profile.hpp"
#include "tests/support/simulator.hpp"

namespace plait::test {

struct LongLibrary {
  std::string sample = "SAMPLE";
  std::string name;  ///< LB
  int ploidy = 2;
  double depth = 30;
  LongReadProfile profile = hifi_profile();
  /// It multiplies the profile's read lengths.
  double length_scale = 1;
  /// If there are any, each read is one of these from end to end, and each has `depth` reads.
  std::vector<Range> amplicons;
};

/// Reads in no order, named SAMPLE+LB:CONTIG:COPY:NUMBER. Only inserted bases at a read's end are soft-clipped.
/// Which loci are prone to errors depends on their positions and not on the seed, so all samples share them.
std::vector<SimulatedRead> simulate_long_reads(Random& random, const SimulatedContig& contig,
                                               const LongLibrary& library);

/// The same reads, one at a time.
void each_long_read(Random& random, const SimulatedContig& contig, const LongLibrary& library,
                    const std::function<void(SimulatedRead)>& visit);

/// The chromosome that such a read came from, as a bit's index in PlantedVariant::copies.
int copy_of(const std::string& read_name);

}  // namespace plait::test
