// A copy that the reference lacks is told by depth and hets together, and only in a sample whose depth is even.

#include <gmock/gmock.h>

#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::Each;
using testing::EndsWith;
using testing::IsEmpty;

class CollapsedCopies : public Calls {
 protected:
  static constexpr Range kStretch{30'000, 33'000};

  CollapsedCopies() { contig.bases = random.bases(60'000); }

  /// About one base in fifty, on one chromosome.
  std::vector<PlantedVariant> dense_snps(Range range = kStretch) {
    std::vector<PlantedVariant> snps;
    for (int pos = range.begin + 200; pos < range.end - 200; pos += random.between(10, 90)) snps.push_back(snp(pos, 1));
    return snps;
  }

  /// A second contig, of which one haplotype is diverged in part.
  void add_diverged_contig(int length) {
    contig = {"other", random.bases(length), {}};
    contig.variants = dense_snps({2000, 5000});
    data.add(random, contig, library);
  }

  void expect_all_planted_to_pass() {
    const Lines records = call(data, options);
    EXPECT_EQ(passing(records), planted(data));
    EXPECT_THAT(filtered(records), IsEmpty());
  }
};

TEST_F(CollapsedCopies, AreFilteredAndTheSamplesOwnVariantsPass) {
  contig.variants = {snp(10'000, 1), snp(31'505, 3), snp(50'000, 2)};
  const std::vector<PlantedVariant> foreign = dense_snps();
  for (const double depth : {15, 30}) {
    library.paralogues = {{kStretch, foreign, depth, 60}};
    data = {};
    const Lines records = run();
    EXPECT_EQ(passing(records), planted(data)) << depth;
    EXPECT_EQ(filtered(records).size(), foreign.size());
    EXPECT_THAT(filtered(records), Each(EndsWith(" CollapsedCopy")));
  }
  options.parts.switch_off(model::Part::kForeignReads);
  EXPECT_GT(passing(call(data, options)).size(), foreign.size());
}

TEST_F(CollapsedCopies, OfGreatDepthAreFilteredOnAChromosome) {
  for (int copy = 0; copy < 3; ++copy)
    library.paralogues.push_back({kStretch, dense_snps(kStretch.padded(-7 * copy)), 120, 60});
  data.add(random, contig, library);
  data.contigs[0].bases.resize(1'000'000, 'N');
  const Lines records = call(data);
  EXPECT_THAT(passing(records), IsEmpty());
  EXPECT_GT(filtered(records).size(), 80);
}

TEST_F(CollapsedCopies, GiveTheSameRecordsForAnyRegionAndTile) {
  library.paralogues = {{kStretch, dense_snps(), 20, 60}};
  const Lines whole = run();
  ASSERT_GT(filtered(whole).size(), 40);
  options.tile_size = 777;
  EXPECT_EQ(call(data, options), whole);
  for (std::size_t index = 0; index < whole.size(); index += 12) {
    const std::string pos = Record(whole[index]).column(1);
    options.regions = {"c:" + pos + "-" + pos};
    EXPECT_THAT(call(data, options), testing::ElementsAre(whole[index]));
  }
}

TEST_F(CollapsedCopies, GiveTheSameRecordsOnTheGpu) {
  SKIP_WITHOUT_DEVICE("gpu");
  library.paralogues = {{kStretch, dense_snps(), 20, 60}};
  ASSERT_GT(filtered(run()).size(), 40);
  options.tile_size = 7000;
  expect_same_on_gpu();
}

TEST_F(CollapsedCopies, AreNotSeenInADivergedHaplotypeAtTheUsualDepth) {
  contig.variants = dense_snps();
  data.add(random, contig, library);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenInADuplicationWithTheUsualHets) {
  contig.variants = {snp(31'000, 1), snp(32'000, 2)};
  library.paralogues = {{kStretch, {contig.variants[0]}, 15, 60}};
  data.add(random, contig, library);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenInTheDeepestTargetsOfAnExome) {
  for (int begin = 1000; begin < 59'000; begin += 2500) library.targets.push_back({begin, begin + 200});
  for (int begin = kStretch.begin; begin < kStretch.end; begin += 250) library.targets.push_back({begin, begin + 200});
  library.depth = 100;
  contig.variants = dense_snps();
  data.add(random, contig, library);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenWhereAmpliconsOverlap) {
  for (int begin = 200; begin < 59'000; begin += kStretch.contains(begin) ? 125 : 250)
    library.amplicons.push_back({begin, begin + 280});
  contig.variants = dense_snps();
  data.add(random, contig, library);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenOnADeepContigSuchAsChrM) {
  data.add(random, contig, library);
  library.depth = 600;
  add_diverged_contig(8000);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenInAnAutosomeBesideALongerSexChromosome) {
  Library male = library;
  male.ploidy = 1;
  male.depth = 15;
  data.add(random, contig, male);
  add_diverged_contig(30'000);
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenInTheDiploidPartOfASexChromosome) {
  data.add(random, contig, library);
  contig = {"X", random.bases(30'000), {}};
  contig.variants = dense_snps({2000, 5000});
  data.add(random, contig, library);
  std::erase_if(data.reads, [](const SimulatedRead& read) {
    return read.name.find(":X:0:") != std::string::npos && std::min(read.pos, read.mate_pos) > 6000;
  });
  expect_all_planted_to_pass();
}

TEST_F(CollapsedCopies, AreNotSeenWherePcrFavoursLowGc) {
  // Every tenth stretch of 3 kb has a fifth of G and C, and twice the depth of the others.
  for (int pos = 0; pos < size_of(contig.bases); ++pos) {
    if (pos % 30'000 < 3000 && random.chance(0.6)) contig.bases[pos] = random.chance(0.5) ? 'A' : 'T';
  }
  library.gc_bias = 0.1;
  library.depth = 100;
  contig.variants = dense_snps();
  data.add(random, contig, library);
  expect_all_planted_to_pass();
}

}  // namespace
}  // namespace plait::test
