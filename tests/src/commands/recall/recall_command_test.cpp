// plait recall as users run it: widening, headers, other callers' files, the list of changes, and refusals.

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class RecallCommand : public InSample {
 protected:
  static std::string recall(const std::string& arguments) { return "plait recall -R ref.fa -I reads.bam " + arguments; }

  Lines expected = read_records(sample_folder() / "expected.vcf");
};

TEST_F(RecallCommand, WidensToDeletionsPhaseSetsAndBlocksAndSaysSo) {
  const auto log = [&](const std::string& arguments) { return log_of(recall(arguments + " -O out/a.vcf")); };
  EXPECT_THAT(log("--vcf expected.vcf -L chr1:4900"), HasSubstr("widened a region to chr1:4713-5093,"));
  EXPECT_THAT(log("--vcf expected.vcf -L chr1:3130"), HasSubstr("widened a region to chr1:3114-3160,"));
  EXPECT_THAT(log("--vcf expected.vcf -L chr1:1-1000"), testing::Not(HasSubstr("widened")));
  ok("call --gvcf a.g.vcf -L chr1 --gq-bands 1");
  const Record block = record_over(records("a.g.vcf"), 1300);
  EXPECT_THAT(log("--vcf a.g.vcf -L chr1:1300"), HasSubstr("to chr1:" + block.column(1) + "-" + block.info("END")));
}

TEST_F(RecallCommand, TellsWhatWasGainedLostAndChanged) {
  ok(R"(awk -v OFS='\t' '$2 == 1412 { $2 = 1413; $4 = "A"; $5 = "C" } $2 == 4074 { sub("1/1", "0/1") } 1' expected.vcf >old.vcf)");
  const std::string said =
      ok(recall("--vcf old.vcf -L chr1:1400-1420 -L chr1:4074 -L chr1:6851 -O out/a.vcf --diff d.tsv"));
  EXPECT_THAT(said, testing::StartsWith("1 calls gained, 1 lost, 1 changed, 1 the same\n"));
  EXPECT_EQ(
      ok("tail -n +2 d.tsv | cut -f 1,3,5,6,9,10"),
      "gained\t1412\t.\t.\tTAGCC>T\t0/1\nlost\t1413\tA>C\t0/1\t.\t.\nchanged\t4074\tCTGATA>C\t0/1\tCTGATA>C\t1/1\n");
  EXPECT_EQ(records("out/a.vcf"), expected);
}

TEST_F(RecallCommand, KeepsTheHeaderAndAddsALineForEachPatch) {
  ok("cp expected.vcf a.vcf; " + recall("--vcf a.vcf -L chr2:1-500 -O a.vcf; ") +
     recall("--vcf a.vcf -L chr1:1-9 -O a.vcf --dbsnp truth.vcf"));
  EXPECT_THAT(split(ok("{ diff expected.vcf a.vcf || test $? = 1; } | grep '^[<>]'"), '\n'),
              ElementsAre(AllOf(HasSubstr("> ##plaitRecall=<ID=1,"), HasSubstr("Regions=\"chr2:1-500\"")),
                          HasSubstr("> ##INFO=<ID=DB,"),
                          AllOf(HasSubstr("> ##plaitRecall=<ID=2,"), HasSubstr("--dbsnp truth.vcf"))));
}

TEST_F(RecallCommand, TakesSettingsFromTheHeaderUnlessTheyAreGiven) {
  const auto genotype = [&](const std::string& arguments) {
    return ok(recall(arguments + " -L chr1:4074 -O - | bcftools query -t chr1:4074 -f '[%GT]\\n'"));
  };
  ok("call -O four.vcf -L chr1:1-5000 --ploidy 4");
  EXPECT_EQ(genotype("--vcf four.vcf"), "1/1/1/1\n");
  EXPECT_EQ(genotype("--vcf four.vcf --ploidy 1"), "1\n");
  // The first release wrote its settings only in the command line.
  ok("grep -v '^##plaitSettings' four.vcf >first.vcf");
  EXPECT_EQ(genotype("--vcf first.vcf"), "1/1/1/1\n");
}

TEST_F(RecallCommand, PatchesAnotherCallersFileInEachFormat) {
  ok("bcftools mpileup -f ref.fa reads.bam | bcftools call -mv -o old.vcf.gz; bcftools view -o old.bcf old.vcf.gz\n"
     "zcat old.vcf.gz | gzip >gzip.vcf.gz");
  for (const std::string names : {"old.vcf.gz -O new.vcf.gz", "old.bcf -O new.bcf", "gzip.vcf.gz -O new.vcf.gz"}) {
    ok(recall("-L chr1:5001-9000 --vcf " + names));
    const std::string name = split(names, ' ').back();
    const Outcome outside = succeed("bcftools view -H -t ^chr1:5001-9000 " + name);
    EXPECT_EQ(outside.err, "");
    EXPECT_EQ(outside.out, ok("bcftools view -H -t ^chr1:5001-9000 old.vcf.gz"));
    EXPECT_EQ(ok("bcftools view -H -r chr1:5001-9000 " + name), ok("bcftools view -H -t chr1:5001-9000 expected.vcf"));
  }
}

TEST_F(RecallCommand, PatchesGatksGvcfInItsOwnStyle) {
  SKIP_WITHOUT_REAL_DATA();
  ok("ln -s " + (real_data_folder() / "gatk-formats").string() +
     " g; plait recall -R g/ref.fa.gz -I g/reads.bam --vcf g/gatk.allele-specific.g.vcf.gz -L 20:10,001,000-10,002,000 "
     "-O out/a.g.vcf.gz");
  const Lines lines = records("out/a.g.vcf.gz");
  int last = Record(lines[0]).pos() - 1;
  for (const std::string& line : lines) {
    ASSERT_LE(Record(line).pos(), last + 1);
    last = std::max(last, Record(line).last());
  }
  const Record own = record_over(lines, 10'001'019);
  EXPECT_EQ(own.column(6), "PASS");
  EXPECT_NE(own.info("AS_SB_TABLE"), "");
  EXPECT_EQ(log_of("bcftools view -Ou out/a.g.vcf.gz >/dev/null"), "");
}

TEST_F(RecallCommand, PutsAContigThatHadNoRecordsInItsPlace) {
  ok("grep -v ^chr1 expected.vcf >old.vcf; " + recall("--vcf old.vcf -L chr1 -O out/a.vcf.gz"));
  EXPECT_EQ(records("out/a.vcf.gz"), expected);
}

TEST_F(RecallCommand, FollowsTheOldOrderOfSamples) {
  ok("samtools view -h reads.bam chr2 | sed s/SM:SAMPLE/SM:A/ | samtools view -b --write-index -o a.bam\n"
     "call -I a.bam -O both.vcf; bcftools view -s SAMPLE,A -o old.vcf both.vcf\n" +
     recall("-I a.bam --vcf old.vcf -L chr1:1-5000 -O out/a.vcf"));
  EXPECT_EQ(ok("bcftools view -H out/a.vcf"), ok("bcftools view -H old.vcf"));
}

TEST_F(RecallCommand, ReplacesTheOldFileOnlyOnSuccess) {
  ok("call -O out/a.vcf.gz -L chr2");
  ok(recall("--vcf out/a.vcf.gz -L chr1:1-9000 -O out/a.vcf.gz"));
  EXPECT_EQ(ok("tabix out/a.vcf.gz chr1 chr2"), ok("call -O - -L chr1:1-9000 -L chr2 | grep -v '^#'"));
  const std::string before = ok("cksum out/*");
  EXPECT_EQ(run("printf XXXX | dd of=reads.bam bs=1 seek=90000 conv=notrunc\n" +
                recall("--vcf out/a.vcf.gz -L chr1 -O out/a.vcf.gz --diff out/d.tsv"))
                .status,
            static_cast<int>(Fault::kInput));
  EXPECT_THAT(outputs(), ElementsAre("a.vcf.gz", "a.vcf.gz.tbi"));
  EXPECT_EQ(ok("cksum out/*"), before);
}

TEST_F(RecallCommand, RefusesWhatDoesNotBelongTogether) {
  const auto refuse = [&](const std::string& make, const std::string& message) {
    expect_refusal(make + " >old.vcf\n" + recall("--vcf old.vcf -L chr2 -O out/a.vcf"), Fault::kInput,
                   HasSubstr(message));
  };
  refuse("sed '/^#CHROM/s/SAMPLE/OTHER/' expected.vcf", "it is of OTHER, but the reads are of SAMPLE");
  refuse("sed s/length=32000/length=32001/ expected.vcf", "contig chr1 has 32001 bases here but 32000 in ref.fa");
  refuse("sed s/chr// expected.vcf", "it has no contig 'chr2'; its first is '1'");
  refuse(R"(awk -v OFS='\t' '/^chr2/ { $2 += 1 } 1' expected.vcf)", "which ref.fa does not have there");
  refuse("{ cat expected.vcf; grep -m1 ^chr1 expected.vcf; }", "the records are not sorted");
  refuse("bgzip <expected.vcf | head -c -28", "cut short");
  refuse(R"(sed '/^##plaitSettings/s/Version="1"/Version="9"/' expected.vcf)", "Use the release that wrote it");
  expect_refusal(recall("--vcf expected.vcf -L chr2 -O out/a.vcf --diff expected.vcf"), Fault::kUsage,
                 HasSubstr("already reads or writes"));
  expect_refusal("cat expected.vcf | " + recall("--vcf - -L chr2 -O out/a.vcf"), Fault::kUsage, HasSubstr("pipe"));
}

}  // namespace
}  // namespace plait::test
