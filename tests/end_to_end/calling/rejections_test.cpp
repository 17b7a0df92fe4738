// An allele that reads support is never dropped in silence: it has a record whose FILTER names the reason, and a gVCF
// is not confident of the reference where the model could not account for the reads.

#include <gmock/gmock.h>

#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Rejections : public Calls {
 protected:
  /// The highest GQ with which a gVCF's record of a base says 0/0, or 0 if it does not.
  static int reference_quality(const Lines& records, int pos, int sample = 0) {
    const Record record = record_over(records, pos);
    return record.format("GT", sample) == "0/0" ? std::stoi(record.format("GQ", sample)) : 0;
  }

  /// That the only record has this FILTER and shows the variant, and that the gVCF has it too.
  void expect_rejected(const PlantedVariant& variant, const std::string& filter) {
    const Lines records = call(data, options);
    ASSERT_EQ(records.size(), 1);
    const Record record(records[0]);
    EXPECT_EQ(record.column(6), filter);
    EXPECT_EQ(record.describe(), describe(variant, contig.bases));
    EXPECT_LT(std::stod(record.column(5)), 3);
    EXPECT_GE(std::stoi(split(record.format("AD"), ',').at(1)), 3);
    const Record twin = record_over(gvcf(), record.pos());
    EXPECT_EQ(twin.column(6), filter);
    EXPECT_EQ(twin.format("GT"), "0/1");
  }
};

TEST_F(Rejections, OfAnAlleleInTooFewReadsForAChromosome) {
  library.depth = 170;
  const PlantedVariant mosaic = snp(1500, 1);
  library.paralogues = {{{0, 3000}, {mosaic}, 28, 60}};
  data.add(random, contig, library);
  expect_rejected(mosaic, "LowFraction");
}

TEST_F(Rejections, OfReadsThatComeFromElsewhere) {
  contig.bases = random.bases(40'000);
  const PlantedVariant foreign = snp(1500, 1);
  library.paralogues = {{{1300, 1700}, {foreign}, 10, 25}};
  data.add(random, contig, library);
  expect_rejected(foreign, "ForeignReads");
}

TEST_F(Rejections, OfALengthThatReadsSlipTo) {
  library.depth = 200;
  library.stutter = 0.012;
  contig.bases.replace(1499, 22, "C" + std::string(20, 'A') + "T");
  data.add(random, contig, library);
  // This repeat loses a unit more often than a model that is not fitted expects.
  options.parts.switch_off(model::Part::kFit);
  const Lines records = call(data, options);
  EXPECT_THAT(passing(records), IsEmpty());
  EXPECT_THAT(filtered(records), ElementsAre("1500 Slippage"));
}

TEST_F(Rejections, StandApartFromACallAtTheSameSite) {
  library.depth = 170;
  contig.bases[1500] = 'A';
  contig.variants = {{1500, 1, "C", 1}};
  library.paralogues = {{{0, 3000}, {{1500, 1, "G", 1}}, 28, 60}};
  const Lines records = run();
  EXPECT_THAT(passing(records), ElementsAre("1501 A C 0/1"));
  EXPECT_THAT(filtered(records), ElementsAre("1501 LowFraction"));
  const Record both = record_over(gvcf(), 1501);
  EXPECT_EQ(both.column(4), "C,G,<NON_REF>");
  const Lines depths = split(both.format("AD"), ',');
  EXPECT_EQ(Record(records.at(1)).format("AD"), depths.at(0) + "," + depths.at(2));
  const Lines likelihoods = split(both.format("PL"), ',');
  for (const int with_g : {3, 4, 5}) EXPECT_GE(std::stoi(likelihoods.at(with_g)), std::stoi(both.format("GQ")));
}

TEST_F(Rejections, InOneSampleLeaveItUnsureWhereAnotherHasTheAllele) {
  contig.variants = {snp(1500, 1)};
  library.sample = "a";
  data.add(random, contig, library);
  library.sample = "b";
  library.depth = 170;
  library.paralogues = {{{0, 3000}, std::exchange(contig.variants, {}), 28, 60}};
  for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
  const Lines records = call(data);
  ASSERT_EQ(passing(records), planted(data));
  EXPECT_EQ(Record(records.at(0)).format("GT", 1), "0/0");
  EXPECT_EQ(reference_quality(records, 1501, 1), 0);
}

TEST_F(Rejections, AreNotMadeOfOrdinaryErrors) {
  contig.bases = random.bases(40'000);
  for (const double depth : {8, 30, 300}) {
    library.depth = depth;
    data = {};
    EXPECT_THAT(run(), IsEmpty()) << depth;
  }
}

TEST_F(Rejections, AnInsertionBeyondTheLimitLeavesNoConfidentReference) {
  contig.variants = {insertion(1500, random.bases(900), 1)};
  data.add(random, contig, library);
  const TemporaryFolder folder;
  options.capped_windows = folder / "capped.bed";
  const Lines records = gvcf();
  EXPECT_THAT(read_file(options.capped_windows), testing::HasSubstr("unexplained"));
  for (int pos = 1495; pos <= 1505; ++pos) EXPECT_EQ(reference_quality(records, pos), 0) << pos;
  EXPECT_GT(reference_quality(records, 500), 30);
}

TEST_F(Rejections, ACappedWindowLeavesNoConfidentReference) {
  library.depth = 20;
  // More alleles than a window holds, each in an eighth of the reads.
  for (int copy = 0; copy < 6; ++copy) {
    Paralogue& paralogue = library.paralogues.emplace_back(Paralogue{{1200, 1800}, {}, 20, 60});
    for (int pos = 1450 + copy; pos < 1550; pos += 7) paralogue.variants.push_back(snp(pos, 1));
  }
  data.add(random, contig, library);
  const TemporaryFolder folder;
  options.capped_windows = folder / "capped.bed";
  const Lines records = gvcf();
  const Lines window = split(split(read_file(options.capped_windows), '\n').at(0), '\t');
  ASSERT_THAT(window.at(3), testing::HasSubstr("capped"));
  for (int pos = std::stoi(window[1]) + 1; pos <= std::stoi(window[2]); ++pos)
    EXPECT_EQ(reference_quality(records, pos), 0) << pos;
}

}  // namespace
}  // namespace plait::test
