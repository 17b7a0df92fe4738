#include "callers/learn/contamination_fit.hpp"

#include <gtest/gtest.h>

#include "tests/support/random.hpp"

namespace plait::test {
namespace {

void add_sites(Random& random, int count, double fraction, learn::AlleleCensus& census) {
  for (int site = 0; site < count; ++site) {
    learn::AlleleReads reads;
    for (int read = random.between(25, 35); read > 0; --read) ++(random.chance(fraction) ? reads.alt : reads.ref);
    if (reads.alt >= 2) census.sites.push_back({0, 0, 1, reads, {}});
  }
}

// Real reads have many minor alleles from paralogs, and a few homozygous sites with their REF reads.
TEST(ContaminationFit, TakesMismappedReadsForNoContaminantHoweverManySitesThereAre) {
  for (const int scale : {1, 10, 50}) {
    Random random(scale);
    learn::AlleleCensus census;
    add_sites(random, 230 * scale, 0.5, census);
    add_sites(random, 170 * scale, 1, census);
    add_sites(random, 60 * scale, 0.05, census);
    add_sites(random, 40 * scale, 0.11, census);
    add_sites(random, 3 * scale, 0.95, census);
    EXPECT_LT(learn::fit_contamination({&census, 1}, 2).value_or(1), 0.01) << scale;
  }
}

}  // namespace
}  // namespace plait::test
