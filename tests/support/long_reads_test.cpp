#include "tests/support/long_reads.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/chromosome.hpp"

namespace plait::test {
namespace {

/// The mismatches and gaps of the read, by its CIGAR, which must cover all of its bases.
int differences_from(const std::string& reference, const SimulatedRead& read) {
  std::istringstream cigar(read.cigar);
  int pos = read.pos;
  int offset = 0;
  int count = 0;
  char op = 0;
  for (int length = 0; cigar >> length >> op;) {
    for (int i = 0; op == 'M' && i < length; ++i) count += read.bases.at(offset + i) == reference.at(pos + i) ? 0 : 1;
    count += op == 'I' || op == 'D' ? 1 : 0;
    pos += op == 'M' || op == 'D' ? length : 0;
    offset += op == 'D' ? 0 : length;
  }
  EXPECT_EQ(offset, size_of(read.bases));
  EXPECT_EQ(offset, size_of(read.quals));
  return count;
}

TEST(LongReads, WithoutErrorsAreTheirChromosomeAndKeepLongGaps) {
  Random random(1);
  const SimulatedContig contig{"c", random.bases(5000), {{1000, 500, "", 1}, {3000, 0, random.bases(700), 2}}};
  LongLibrary library;
  library.profile = {};
  library.amplicons = {{0, 5000}};
  const std::vector<SimulatedRead> reads = simulate_long_reads(random, contig, library);
  EXPECT_EQ(reads.size(), 30);
  for (const SimulatedRead& read : reads) {
    EXPECT_EQ(read.bases, chromosome_of(contig, copy_of(read.name)).bases);
    EXPECT_EQ(read.cigar, copy_of(read.name) == 0 ? "1000M500D3500M" : "3000M700I2000M");
  }
}

TEST(LongReads, HaveTheDepthAndTheErrorsOfTheirPlatform) {
  for (const auto& [profile, rate] : {std::pair(hifi_profile(), 0.0016), std::pair(nanopore_profile(), 0.0116)}) {
    Random random(2);
    const SimulatedContig contig{"c", random.bases(50'000), {}};
    LongLibrary library;
    library.profile = profile;
    library.length_scale = 0.05;
    double bases = 0;
    double errors = 0;
    for (const SimulatedRead& read : simulate_long_reads(random, contig, library)) {
      bases += size_of(read.bases);
      errors += differences_from(contig.bases, read);
    }
    EXPECT_NEAR(bases / 50'000, 30, 2);
    EXPECT_NEAR(errors / bases, rate, 0.25 * rate) << profile.platform;
  }
}

}  // namespace
}  // namespace plait::test
