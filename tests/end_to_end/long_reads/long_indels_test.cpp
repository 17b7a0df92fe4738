// Long indels in long reads: those up to the limit are called, and longer ones spoil no call around them.

#include "tests/support/comparing.hpp"
#include "tests/support/long_read_sample.hpp"

namespace plait::test {
namespace {

using IndelsInLongReads = InLongReads;

TEST_F(IndelsInLongReads, IndelsAreCalledUpToTheLimit) {
  SimulatedContig contig = plain_contig(random, 12'000);
  contig.variants = {
      {2000, 50, "", 3}, {4000, 200, "", 1}, {6000, 0, random.bases(200), 2}, {8000, 0, random.bases(60), 3}};
  DataSet data;
  data.add_long(random, contig, library_of(30, 0.3));
  use(data);
  ASSERT_EQ(passing(called()).size(), 4);
  EXPECT_EQ(totals(score(folder.path(), folder / "calls.vcf")).errors(), 0);
}

TEST_F(IndelsInLongReads, ALongerIndelLeavesNoCallAndNoConfidentReference) {
  SimulatedContig contig = plain_contig(random, 20'000);
  contig.variants = {
      {3000, 1500, "", 1}, {7000, 0, random.bases(800), 2}, {10'000, 300, "", 3}, {14'000, 0, random.bases(260), 3}};
  DataSet data;
  data.add_long(random, contig, library_of(30, 0.5));
  use(data);
  EXPECT_EQ(passing(called("--gvcf calls.g.vcf")), Lines());
  const Lines gvcf = records("calls.g.vcf");
  for (const int pos : {3000, 3001, 3700, 4500, 7000, 10'000, 10'150, 14'000})
    EXPECT_EQ(record_over(gvcf, pos).format("GQ"), "0") << pos;
  for (const int pos : {2900, 4600, 7100, 12'000}) EXPECT_GE(std::stoi(record_over(gvcf, pos).format("GQ")), 20) << pos;
}

TEST_F(IndelsInLongReads, AnIndelThatIsClippedAtAnAmpliconsEndIsFound) {
  SimulatedContig contig = plain_contig(random, 3000);
  contig.variants = {{540, 50, "", 1}, {2000, 400, "", 2}};
  LongLibrary library = library_of(40, 1, {});
  library.amplicons = {{500, 2500}};
  DataSet data;
  data.add_long(random, contig, library);
  for (SimulatedRead& read : data.reads) {
    read.pos = copy_of(read.name) == 0 ? 590 : 500;
    read.cigar = copy_of(read.name) == 0 ? "40S1910M" : "1500M100S";
  }
  use(data);
  const Lines calls = called("--gvcf calls.g.vcf");
  ASSERT_EQ(passing(calls).size(), 1);
  EXPECT_EQ(Record(calls[0]).column(3).size(), 51);
  EXPECT_EQ(Record(calls[0]).format("AD"), "20,20");
  EXPECT_EQ(record_over(records("calls.g.vcf"), 2200).format("GQ"), "0");
  EXPECT_EQ(called("--read-on device"), calls);
}

// An aligner may put the gap at any unit, and takes the units' differences on its wrong side for SNPs.
TEST_F(IndelsInLongReads, ALongIndelInATandemRepeatRejectsTheCallsInIt) {
  SimulatedContig contig = plain_contig(random, 5000);
  contig.bases.replace(2000, 1000, tandem(random.bases(50), 1000));
  contig.variants = {snp_at(random, contig, 1800, 1), snp_at(random, contig, 2120, 1), {2400, 300, "", 1}};
  LongLibrary library = library_of(30, 1);
  library.amplicons = {{0, 5000}};
  DataSet data;
  data.add_long(random, contig, library);
  use(data);
  const Lines calls = called("--gvcf calls.g.vcf");
  EXPECT_EQ(passing(calls), Lines{planted(data)[0]});
  EXPECT_EQ(filtered(calls), Lines{"2121 LongIndel"});
  EXPECT_EQ(record_over(records("calls.g.vcf"), 2950).format("GQ"), "0");
  ok("bgzip calls.g.vcf; tabix calls.g.vcf.gz; plait joint -R ref.fa -V calls.g.vcf.gz -O joint.vcf");
  EXPECT_EQ(passing(records("joint.vcf")), passing(calls));
  EXPECT_THAT(ok("plait explain chr1:2121 -R ref.fa -I reads.bam"), testing::HasSubstr("too long to call"));
}

TEST_F(IndelsInLongReads, SnpsOnBothSidesOfALongerInsertionAreCalled) {
  SimulatedContig contig = plain_contig(random, 4000);
  contig.variants = {snp_at(random, contig, 985, 1),  {1000, 0, random.bases(400), 3}, snp_at(random, contig, 1015, 2),
                     {2000, 0, random.bases(400), 1}, snp_at(random, contig, 2015, 1), {3000, 0, random.bases(400), 1},
                     snp_at(random, contig, 3015, 2)};
  LongLibrary library = library_of(30, 1);
  library.amplicons = {{0, 4000}};
  DataSet data;
  data.add_long(random, contig, library);
  use(data);
  const Lines calls = called();
  std::erase_if(data.contigs[0].variants, [](const PlantedVariant& variant) { return variant.removed == 0; });
  EXPECT_EQ(passing(calls), planted(data));
  const PhaseCheck phase(contig, calls);
  EXPECT_EQ(phase.phased, 4);
  EXPECT_EQ(phase.switches, 0);
  EXPECT_EQ(called("--read-on device --genotype-on device"), calls);
}

// With the shorter insertions among the SNPs, a window has more of a read than one slice holds.
TEST_F(IndelsInLongReads, DenseSnpsAfterALongerInsertionAreCalled) {
  for (const int start : {1030, 1130, 1230, 1330}) {
    SimulatedContig contig = plain_contig(random, 4000);
    contig.variants = {{start - 10, 0, random.bases(400), 3}};
    for (int pos = start; pos < start + 900; pos += 18) {
      contig.variants.push_back(snp_at(random, contig, pos, 1));
      if (pos == start + 36 || pos == start + 108) contig.variants.push_back({pos + 9, 0, random.bases(180), 1});
    }
    LongLibrary library = library_of(30, 1, {});
    library.amplicons = {{0, 4000}};
    DataSet data;
    data.add_long(random, contig, library);
    use(data);
    std::erase_if(data.contigs[0].variants, [](const PlantedVariant& variant) { return variant.removed == 0; });
    const Lines calls = called();
    EXPECT_THAT(passing(calls), testing::IsSupersetOf(planted(data))) << start;
    for (const PlantedVariant& snp : data.contigs[0].variants)
      EXPECT_EQ(record_over(calls, snp.pos + 1).format("AD"), "15,15") << snp.pos;
  }
}

// A read that ends a few bases after the deletion scores better with a mismatch than with the gap.
TEST_F(IndelsInLongReads, ReadsThatAreAlignedIntoALongerDeletionGiveNoCall) {
  SimulatedContig contig = plain_contig(random, 3000);
  contig.bases.replace(999, 13, "CATGACTGACGTA");
  contig.bases.replace(1299, 13, "GATCACTGACGTA");
  contig.variants = {{1000, 300, "", 3}};
  LongLibrary library = library_of(30, 1, {});
  library.amplicons = {{0, 3000}};
  DataSet data;
  data.add_long(random, contig, library);
  for (SimulatedRead& read : std::span(data.reads).first(3)) {
    read.bases.resize(1012);
    read.quals.resize(1012);
    read.cigar = "1012M";
  }
  const Lines calls = call(data);
  EXPECT_EQ(passing(calls), Lines());
  EXPECT_EQ(filtered(calls), Lines{"1003 LongIndel"});
}

TEST_F(IndelsInLongReads, SnpsOfTheOtherChromosomeInALongerDeletionAreCalledAtAnyDepth) {
  for (const int depth : {16, 2000}) {
    SimulatedContig contig = plain_contig(random, 2000);
    contig.variants = {{800, 400, "", 1}};
    LongLibrary library = library_of(depth, 1, {});
    library.amplicons = {{0, 2000}};
    DataSet data;
    data.add_long(random, contig, library);
    const char other = random.other_base(contig.bases[1000]);
    for (SimulatedRead& read : data.reads) {
      if (copy_of(read.name) == 1) read.bases[1000] = other;
    }
    EXPECT_THAT(passing(call(data)), testing::ElementsAre(testing::HasSubstr("1001"))) << depth;
  }
}

}  // namespace
}  // namespace plait::test
