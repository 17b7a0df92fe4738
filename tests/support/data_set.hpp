#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/long_reads.hpp"
#include "tests/support/simulator.hpp"

namespace plait::test {

struct DataSet {
  std::vector<SimulatedContig> contigs;
  std::vector<SimulatedRead> reads;

  /// Adds the contig, and reads from it.
  void add(Random& random, const SimulatedContig& contig, const Library& library = {});
  void add_long(Random& random, const SimulatedContig& contig, const LongLibrary& library = {});

  /// Writes ref.fa and a sorted reads.bam (or reads.cram) with their indexes, and truth.vcf and confident.bed.
  void write(const std::filesystem::path& folder, const std::string& reads_name = "reads.bam") const;
};

/// What test_data/ holds.
DataSet bundled_sample();

}  // namespace plait::test
