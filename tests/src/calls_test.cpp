// From simulated reads to records, for variants whose right record is known.

#include <gmock/gmock.h>

#include "src/windows/cutter.hpp"
#include "tests/support/calling.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Calls : public testing::Test {
 protected:
  PlantedVariant snp(int pos, unsigned copies) { return {pos, 1, {random.other_base(contig.bases[pos])}, copies}; }

  /// Also changes the base before it, so that it is left-aligned.
  PlantedVariant deletion(int pos, int length, unsigned copies) {
    contig.bases[pos - 1] = random.other_base(contig.bases[pos + length - 1]);
    return {pos, length, "", copies};
  }

  PlantedVariant insertion(int pos, const std::string& bases, unsigned copies) {
    contig.bases[pos - 1] = random.other_base(bases.back());
    return {pos, 0, bases, copies};
  }

  Lines run() {
    data.add(random, contig, library);
    return call(data);
  }

  Random random{11};
  SimulatedContig contig{"c", random.bases(3000), {}};
  Library library;
  DataSet data;
};

TEST_F(Calls, TheSampleIsWhatTheGeneratorMakes) {
  const TemporaryFolder folder;
  bundled_sample().write(folder.path());
  for (const char* name : {"ref.fa", "truth.vcf", "confident.bed"}) {
    EXPECT_EQ(read_file(folder / name), read_file(sample_folder() / name)) << name;
  }
  EXPECT_EQ(call(options_for(folder.path())), call(options_for(sample_folder())));
}

// A commit that changes expected.vcf says why.
TEST_F(Calls, TheSampleGivesItsTruthAndItsExpectedRecords) {
  const Lines records = call(options_for(sample_folder()));
  EXPECT_EQ(passing(records), planted(bundled_sample()));
  EXPECT_EQ(records, read_records(sample_folder() / "expected.vcf"));
}

TEST_F(Calls, AtBothEndsOfAContig) {
  contig.variants = {snp(0, 3), snp(2999, 1)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, AnIndelAtAContigsFirstBaseTakesTheBaseAfterIt) {
  contig.bases.replace(0, 16, "AAAAAAAAAAAAAAAC");
  data.contigs = {contig};
  for (int read = 0; read < 20; ++read) {
    data.reads.push_back({"r" + std::to_string(read), 0, "c", 0, 60, "14M2I86M", -1, 0,
                          "AA" + contig.bases.substr(0, 100), std::string(102, 'F'), "S"});
  }
  EXPECT_THAT(passing(call(data)), ElementsAre("1 A AAA 1/1"));
}

TEST_F(Calls, LongIndelsThatOnlySoftClipsShow) {
  library.max_gap = 20;
  library.depth = 40;
  contig.bases = random.bases(8000);
  contig.variants = {deletion(1000, 50, 1), deletion(2000, 150, 2), insertion(3000, random.bases(50), 1),
                     insertion(4000, random.bases(120), 3), insertion(5000, contig.bases.substr(5000, 70), 2)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, ASnpBesideARepeatThatDefeatsAssembly) {
  contig.bases.replace(1000, 90, tandem("AC", 90));
  contig.variants = {snp(1093, 1)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, NearbyHetsArePhasedAsPlanted) {
  contig.variants = {snp(1000, 1), snp(1010, 2), snp(1020, 3), deletion(1040, 3, 1), snp(2000, 2)};
  Lines calls;
  for (const std::string& line : run()) calls.push_back(Record(line).format("GT") + " " + Record(line).format("PS"));
  EXPECT_THAT(calls, ElementsAre("0|1 1001", "1|0 1001", "1/1 ", "0|1 1001", "0/1 "));
}

TEST_F(Calls, DenseVariantsAcrossManyWindows) {
  for (int pos = 500; pos < 2500; pos += random.between(8, 30))
    contig.variants.push_back(snp(pos, random.between(1, 3)));
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
}

TEST_F(Calls, AdapterMakesNoCallAndOverlappingMatesCountOnce) {
  library.min_fragment = 90;
  library.max_fragment = 90;
  library.errors = false;
  library.depth = 100;
  contig.variants = {snp(1500, 3)};
  const Lines records = run();
  ASSERT_EQ(records.size(), 1);
  const auto fragments = std::ranges::count_if(data.reads, [](const SimulatedRead& read) {
    return read.template_length > 0 && Range{read.pos, read.pos + read.template_length}.contains(1500);
  });
  EXPECT_EQ(Record(records[0]).format("AD"), "0," + std::to_string(fragments));
}

TEST_F(Calls, GreatDepthIsCappedAndLosesNoCall) {
  library.depth = 3000;
  contig.bases.resize(800);
  contig.variants = {snp(300, 1), deletion(500, 4, 2)};
  const Lines records = run();
  EXPECT_EQ(passing(records), planted(data));
  EXPECT_THAT(std::stoi(Record(records.at(0)).info("DP")), testing::AllOf(testing::Gt(100), testing::Lt(400)));
}

TEST_F(Calls, NoneAtAnN) {
  contig.variants = {snp(1000, 3), deletion(2000, 5, 3)};
  data.add(random, contig);
  data.contigs[0].bases[1000] = 'R';
  data.contigs[0].bases[2002] = 'N';
  EXPECT_THAT(passing(call(data)), IsEmpty());
}

TEST_F(Calls, SamplesOfOneFileGetAColumnEach) {
  contig.variants = {snp(1000, 1)};
  library.sample = "mother";
  data.add(random, contig, library);
  contig.variants.clear();
  library.sample = "father";
  for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
  data.reads.push_back(data.reads.back());
  data.reads.back().sample = "unborn";
  data.reads.back().flags |= 0x400;
  const Record record(call(data).at(0));
  EXPECT_EQ(record.format("GT", 0) + " " + record.format("GT", 1), "0/0 0/1");
  EXPECT_EQ(record.column(11), "./.:0,0:0:.:.");
  EXPECT_EQ(record.info("AN"), "4");
}

/// One contig for each offset of the grid. SNPs all along make one long stretch, so that the grid has to cut it.
class GridSlide : public Calls {
 protected:
  static constexpr int kSite = 1000;

  void slide(const std::vector<PlantedVariant>& variants, Range keep_clear) {
    for (int pos = 300; pos < 1700; pos += 31) {
      if (!keep_clear.contains(pos)) contig.variants.push_back(snp(pos, 3));
    }
    contig.variants.insert(contig.variants.end(), variants.begin(), variants.end());
    std::ranges::stable_sort(contig.variants, {}, &PlantedVariant::pos);
    contig.bases.resize(2000);
    const std::vector<SimulatedRead> reads = simulate_reads(random, contig, library);
    for (int offset = 0; offset < kGridCell; ++offset) {
      data.contigs.push_back({std::to_string(offset), random.bases(offset) + contig.bases, {}});
      for (SimulatedRead read : reads) {
        read.contig = std::to_string(offset);
        read.pos += offset;
        read.mate_pos += offset;
        data.reads.push_back(read);
      }
    }
    for (const std::string& line : call(data)) {
      const Record record(line);
      const int offset = std::stoi(record.column(0));
      ASSERT_EQ(record.column(6), "PASS") << line;
      ++record_counts[offset];
      if (keep_clear.contains(record.pos() - offset - 1)) at_site[offset].push_back(record);
    }
    for (const int count : record_counts) ASSERT_EQ(count, size_of(contig.variants));
  }

  std::array<int, kGridCell> record_counts{};
  std::array<std::vector<Record>, kGridCell> at_site;
};

TEST_F(GridSlide, ALongDeletionOverASnpKeepsItsGenotypes) {
  const PlantedVariant removed = deletion(kSite, 60, 1);
  const PlantedVariant under = snp(kSite + 30, 2);
  ASSERT_NO_FATAL_FAILURE(slide({removed, under}, {kSite - 12, kSite + 72}));
  for (int offset = 0; offset < kGridCell; ++offset) {
    SCOPED_TRACE(offset);
    const std::vector<Record>& records = at_site[offset];
    ASSERT_EQ(records.size(), 2);
    EXPECT_EQ(records[0].pos(), kSite + offset);
    EXPECT_EQ(records[0].column(3), contig.bases.substr(kSite - 1, 61));
    EXPECT_EQ(records[1].column(4), under.added + ",*");
    EXPECT_EQ(records[0].format("GT") + " " + records[1].format("GT"), "0|1 1|2");
    EXPECT_EQ(records[0].format("PS"), records[1].format("PS"));
  }
}

TEST_F(GridSlide, AnIndelInARepeatKeepsItsGenotype) {
  contig.bases.replace(kSite - 1, 50, "T" + tandem("CAG", 48) + "T");
  ASSERT_NO_FATAL_FAILURE(slide({{kSite, 0, "CAGCAG", 1}}, {kSite - 12, kSite + 60}));
  for (int offset = 0; offset < kGridCell; ++offset) {
    ASSERT_EQ(at_site[offset].size(), 1) << offset;
    EXPECT_EQ(at_site[offset][0].describe(), std::to_string(kSite + offset) + " T TCAGCAG 0/1");
  }
}

TEST_F(GridSlide, ADeletionLongerThanACellIsReconciledAcrossTheForcedCut) {
  library.max_gap = kMaxIndelLength;
  const PlantedVariant removed = deletion(kSite, kMaxIndelLength, 1);
  const PlantedVariant under = snp(kSite + 170, 2);
  ASSERT_NO_FATAL_FAILURE(slide({removed, under}, {kSite - 12, kSite + 212}));
  for (const std::vector<Record>& records : at_site) {
    ASSERT_EQ(records.size(), 2);
    EXPECT_TRUE(records[0].describe().ends_with(" 0/1")) << records[0].describe();
    EXPECT_TRUE(records[1].describe().ends_with(under.added + ",* 1/2")) << records[1].describe();
  }
}

}  // namespace
}  // namespace plait::test
