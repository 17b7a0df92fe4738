// How `joint` merges the records of gVCFs, and which inputs it takes.

#include "tests/support/made_gvcfs.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

using Joining = MadeGvcfs;

constexpr const char* kHet = "0/1:15,15,0:99:400,0,400,450,450,900";
constexpr const char* kHom = "1/1:0,30,0:90:900,90,0,900,90,900";

TEST_F(Joining, LeavesASampleWithoutReadsUncalledAndOutOfAn) {
  add("a", variant(100, "A G", kHet));
  add("b", block(1, 200, "./.:0:0:0:0,0,0"));
  add("c", block(1, 200, "0/0:0:1:0:0,3,29"));
  add("d", block(1, 99));
  add("e", block(1, 200, "./.:19:0:19:32,0,422"));
  add("f", block(1, 200));
  add("g", variant(100, "A G", "0/0:0,0,0:0:0,0,0,0,0,0"));
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 7), ElementsAre("100 A G 0/1 ./. ./. ./. ./. 0/0 ./."));
  EXPECT_EQ(records.at(0).info("AN"), "4");
}

TEST_F(Joining, GivesAllelesOfOnePositionOneRefAndUnlistedOnesTheLikelihoodsOfNonRef) {
  add("a", variant(100, "ACT A", kHet));
  add("b", variant(100, "A AT", kHom));
  add("c", variant(100, "ACTCT ACT", kHom));
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 3), ElementsAre("100 ACT A,ATCT 0/1 2/2 1/1"));
  EXPECT_EQ(records.at(0).format("PL") + " " + records[0].format("AD", 1), "400,0,400,450,450,900 0,0,30");
}

TEST_F(Joining, KeepsACallUnderAnotherSamplesDeletionEvenAcrossTheEdgeOfACell) {
  for (const int pos : {100, 9'999}) {
    request.gvcfs.clear();
    add("a", variant(pos, "ACGTA A", kHom));
    add("b", block(1, pos + 2) + variant(pos + 3, "T C", kHet));
    add("c", variant(pos, "ACGTA A", kHet));
    const Lines both = {fmt::format("{} ACGTA A 1/1 0/0 0/1", pos), fmt::format("{} T C,* 2/2 0/1 0/2", pos + 3)};
    request.regions.clear();
    EXPECT_EQ(genotypes(join(), 3), both);
    request.regions = {fmt::format("c:{}", pos + 3)};
    EXPECT_THAT(genotypes(join(), 3), ElementsAre(both[1]));
    EXPECT_THAT(genotypes(join({{"no-spanning-deletions", "true"}}), 3),
                ElementsAre(fmt::format("{} T C 0/0 0/1 0/0", pos + 3)));
  }
}

TEST_F(Joining, CallsNoReferenceUnderASamplesOwnMnpOrVeryLongDeletion) {
  const std::string long_ref(3000, 'A');
  add("a",
      variant(100, std::string(30, 'A') + " " + std::string(30, 'C'), kHom) + variant(8000, long_ref + " A", kHet));
  add("b", block(1, 100) + variant(101, "A C", kHet) + block(102, 10'500) + variant(10'501, "A C", kHet));
  Lines calls;
  for (const Record& record : join()) calls.push_back(record.column(1) + " " + record.format("GT"));
  EXPECT_THAT(calls, ElementsAre("100 1/1", "101 ./.", "8000 0/1", "10501 ./."));
}

TEST_F(Joining, InventsNoAd) {
  add("a", "c\t100\t.\tA\tG,<NON_REF>\t.\t.\t.\tGT:DP:PL\t0/1:30:400,0,400,450,450,900\n");
  EXPECT_EQ(join().at(0).column(9), "0/1:.:30:99:400,0,400");
  EXPECT_EQ(join({{"local-alleles", "true"}, {"qc", folder / "qc"}}).at(0).column(9), "0/1:1:.:30:99:400,0,400");
}

TEST_F(Joining, WritesNoSpanningDeletionWhoseDeletionIsNotCalled) {
  add("a", variant(100, "ACGTA A", "0/1:9,1,0:12:12,0,300,40,310,350") +
               variant(103, "T *", "0/1:9,1,0:12:12,0,300,40,310,350"));
  add("b", block(1, 102) + variant(103, "T C", kHet));
  EXPECT_THAT(genotypes(join(), 2), ElementsAre("103 T C 0/0 0/1"));
}

TEST_F(Joining, KeepsACallBesideAnotherSamplesRejectedAllele) {
  source = "##source=plait 0.1.0\n";
  add("a", variant(100, "A G", kHet, "60\tPASS"));
  add("b", variant(100, "A T", "0/1:26,4,0:0:50,0,800,130,810,950", "0.10\tLowFraction"));
  add("c", variant(100, "A G", "0/1:26,4,0:0:50,0,800,130,810,950", "0.10\tLowFraction"));
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 3), ElementsAre("100 A G 0/1 0/0 0/0", "100 A T 0/0 0/1 0/0"));
  EXPECT_EQ(records.at(0).column(6) + " " + records.at(1).column(6) + " " + records[0].format("GQ", 2),
            "PASS LowFraction 0");
  EXPECT_EQ(join({{"passing-only", "true"}}).size(), 1);
}

TEST_F(Joining, ReadsBlocksWithoutPlAndKeepsDeepVariantsWeakCalls) {
  add("a", "c\t1\t.\tA\t<NON_REF>\t.\t.\tEND=200\tGT:DP:GQ\t0/0:25:40\n");
  source = "##FILTER=<ID=RefCall,Description=\"\">\n";
  add("b",
      "c\t100\t.\tA\tG,<*>\t18\tPASS\t.\tGT:GQ:AD:PL\t0/1:18:9,7,0:18,0,50,990,990,990\n"
      "c\t150\t.\tA\tG,T\t50\tPASS\t.\tGT:GQ:AD:PL\t1/2:30:0,7,8:50,40,45,40,0,45\n");
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 2), ElementsAre("100 A G 0/0 0/1", "150 A G,T 0/0 1/2"));
  EXPECT_EQ(records.at(0).format("PL"), "0,40,280");
}

TEST_F(Joining, UsesTheFragmentsThatALowDepthBlockCounts) {
  add("a", "c\t100\t.\tA\t<NON_REF>\t.\t.\tEND=100\tGT:DP:GQ:MIN_DP:PL:RC\t./.:4:0:4:0,0,0:2,1,40\n");
  add("b", "c\t100\t.\tA\t<NON_REF>\t.\t.\tEND=100\tGT:DP:GQ:MIN_DP:PL:RC\t./.:30:0:30:0,0,0:18,9,180\n");
  add_others(8, snp(100, 15, 15));
  const Record record = join().at(0);
  // Nine reads of this allele would have given the sample a record of it.
  EXPECT_EQ(record.format("GT", 1), "0/0");
  EXPECT_EQ(record.format("GT") + " " + record.format("AD") + " " + record.format("PL"), "0/1 3,1 23,0,48");
}

TEST_F(Joining, CountsTheAllelesThatItCutsAndWritesLocalOnes) {
  for (int length = 1; length <= 50; ++length) add_others(1, variant(100, "A A" + std::string(length, 'C'), kHet));
  const Record cut = join().at(0);
  EXPECT_EQ(split(cut.column(4), ',').size(), 31);
  EXPECT_EQ(summary.cut_alleles, 19);
  EXPECT_EQ(cut.info("AN") + " " + cut.format("GT"), "62 ./.");

  const Record local = join({{"local-alleles", "true"}, {"output", folder / "local.bcf"}}).at(0);
  EXPECT_EQ(summary.cut_alleles, 0);
  EXPECT_EQ(local.column(8) + " " + local.column(9 + 49), "GT:LAA:LAD:DP:GQ:LPL 0/50:50:15,15:30:99:400,0,400");
  if (shell("command -v bcftools").status != 0) return;
  EXPECT_EQ(shell("bcftools query -s z1049 -f '[%LAA %LAD %LPL]' " + folder / "local.bcf").out, "50 15,15 400,0,400");
}

TEST_F(Joining, MergesGatksAnnotations) {
  const auto with_info = [](const char* info, const char* strands) {
    return fmt::format("c\t100\t.\tA\tG,<NON_REF>\t.\t.\t{}\tGT:AD:GQ:PL:SB\t{}:{}\n", info, kHet, strands);
  };
  add("a", with_info("RAW_MQandDP=108000,30;MQRankSum=1;AS_SB_TABLE=7,8|15,0|0,0;AS_RAW_MQ=54000|54000|0", "7,8,15,0"));
  add("b", with_info("DP=30;RAW_MQ=48000;MQRankSum=-2;AS_SB_TABLE=8,7|15,0|0,0;AS_RAW_MQ=24000|24000|0", "8,7,15,0"));
  const Record record = join({{"allele-annotations", "true"}}).at(0);
  EXPECT_EQ(record.info("MQ") + " " + record.info("AS_MQ") + " " + record.info("MQRankSum") + " " + record.info("DP"),
            "50.99 50.990 -0.500 60");
  EXPECT_GT(std::stod(record.info("FS")), 40);
  EXPECT_EQ(record.info("AS_FS"), record.info("FS"));
}

TEST_F(Joining, TakesListsAndSampleNameMapsAsPeopleSaveThem) {
  add("a", variant(100, "A G", kHet));
  add("b c", variant(100, "A G", kHom));
  const Lines paths = request.gvcfs;
  const auto samples_of = [&](const char* name, const char* text) {
    request.gvcfs = {folder.write(name, fmt::format(fmt::runtime(text), paths[0], paths[1]))};
    const Lines calls = genotypes(join(), 2);
    return fmt::format("{} {}", fmt::join(summary.samples, "|"), calls.at(0));
  };
  EXPECT_EQ(samples_of("all.list", "{1}\n{0}\n"), "a|b c 100 A G 0/1 1/1");
  EXPECT_EQ(samples_of("all.txt",
                       "\xef\xbb\xbf"
                       "Our gVCFs\r\n\r\n\"{0}\",,\r\n# second\r\n  {1} \r\n"),
            "a|b c 100 A G 0/1 1/1");
  EXPECT_EQ(samples_of("cohort.sample_map", "y y\t{0}\nx\t{1}\n"), "x|y y 100 A G 1/1 0/1");
  EXPECT_EQ(samples_of("cohort.csv", "Sample;Path\n1;{0}\n;\n2;{1}\n"), "1|2 100 A G 0/1 1/1");
  request.gvcfs = {folder.write("bad.list", paths[0] + "\nnone.g.vcf\n")};
  EXPECT_THAT(refusal(), HasSubstr("bad.list, line 2: there is no file 'none.g.vcf'"));
}

TEST_F(Joining, RefusesABadFileByItsName) {
  add("a", variant(100, "A G", kHet));
  const auto refusal_of = [&](const std::string& text) {
    request.gvcfs.resize(1);
    request.gvcfs.push_back(folder.write("bad.vcf", text));
    return refusal();
  };
  const std::string whole = header("b") + block(1, 200);
  std::string other_build = whole;
  other_build.replace(other_build.find("100000"), 6, "100001");
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {header("b") + "c\t100\t.\tA\tG\t50\tPASS\t.\tGT\t0/1\n", "plain VCF and not a gVCF"},
           {whole.substr(0, whole.size() - 14), "cut short"},
           {other_build, "another reference"},
           {header("b") + variant(100, "C G", kHet), "its REF at position 100 is C"},
           {header("a") + block(1, 200), "its sample a is given twice"},
           {header("b") + block(50, 200) + block(1, 49), "not sorted"},
           {header("b") + variant(100, "A G", kHet) + variant(100, "AC A", kHet), "the second at that position"},
           {header("b") + variant(100, "A G", "0/1:1,1,0:9:9,0,9"), "c:100 has 3 PLs"},
           {header("b") + variant(100, "A G", "0/3:1,1,0:9:9,0,9,9,9,9"), "an allele that it does not list"},
           {header("b") + block(1, 200, "0/0:x:9:x:0,9,90"), "has the MIN_DP 'x'"},
           {header("b") + "d" + block(1, 200).substr(1), "contig d"}})
    EXPECT_THAT(refusal_of(text), AllOf(HasSubstr("bad.vcf"), HasSubstr(cause)));
  EXPECT_THAT(error_of(Fault::kUsage, [&] { join({{"gvcf", "x.g.vcf"}}); }),
              HasSubstr("--gvcf: there is no such option"));
}

}  // namespace
}  // namespace plait::test
