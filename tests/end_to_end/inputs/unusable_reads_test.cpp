// Files of which nearly no read can be used, against good files with bad or empty regions.

#include "tests/support/every_command.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class UnusableReads : public EveryCommand {
 protected:
  static constexpr const char* kAllQ9 = R"(gsub(/./, "*", $11))";

  void expect_file_refused(const std::string& options, const testing::Matcher<std::string>& message) const {
    expect_refusal("plait call -R ref.fa -O out/a.vcf.gz --stats out/a.json " + options, Fault::kInput,
                   AllOf(HasSubstr("x.bam: nearly none of its reads can be used"), message));
  }
};

TEST_F(UnusableReads, AreRefusedWithTheReasonAndARemedy) {
  for (const auto& [change, reason, remedy] :
       {std::tuple(kAllQ9, "base qualities under 13", "quality encoding"),
        {R"(gsub(/./, "-", $11))", "base qualities under 13", "quality encoding"},
        {"$5 = 0", "dropped as low_mapping_quality", "--min-mapping-quality under 5"},
        {"$2 += 4", "dropped as unmapped", "Align the reads"},
        {"$2 += 256", "dropped as secondary", "primary alignments"},
        {"$2 += 512", "dropped as failed_qc", "--remove-flags QCFAIL"},
        {"$2 += 1024", "dropped as duplicate", "--keep-duplicates"},
        {R"($11 = "*")", "dropped as no_qualities", "from FASTQ"},
        {R"($6 = "70M90N80M")", "dropped as spliced", "SplitNCigarReads"},
        {"if (NR % 3) $5 = 0; else $2 += 1024", "dropped as low_mapping_quality", "Check the alignment"}}) {
    SCOPED_TRACE(change);
    // One read in 500 stays as it is.
    edit_reads(std::string("!/^@/ && NR % 500 { ") + change + " }");
    expect_file_refused("-I x.bam", AllOf(HasSubstr(reason), HasSubstr(remedy)));
  }
  edit_reads(R"(/^@RG/ { print "@RG\tID:b\tSM:other" } !/^@/ { NF = 11 })");
  expect_file_refused("-I x.bam", HasSubstr("dropped as unknown_read_group"));
}

TEST_F(UnusableReads, AreRefusedHoweverTheFileIsCalled) {
  edit_reads(std::string("!/^@/ { ") + kAllQ9 + " }");
  for (const std::string options : {"--model expected.vcf", "--without fit", "--model-only", "-L chr2:1-10",
                                    "--gvcf out/a.g.vcf --shard 2/3", "-I reads.bam"})
    expect_file_refused(options + " -I x.bam", HasSubstr("base qualities"));
  for (const std::string command : {"recall --vcf expected.vcf -L chr2", "HaplotypeCaller"})
    expect_refusal("plait " + command + " -R ref.fa -I x.bam -O out/a.vcf", Fault::kInput, HasSubstr("nearly none"));
  const Outcome piped = run("samtools view -C -T ref.fa x.bam | plait call -R ref.fa -I - -O -");
  EXPECT_EQ(piped.status, static_cast<int>(Fault::kInput));
  EXPECT_EQ(piped.out, "");
}

TEST_F(UnusableReads, ThatAllLackAPlaceAreRefused) {
  edit_reads(R"(!/^@/ { $2 = 4; $3 = $6 = $7 = "*"; $4 = $5 = $8 = $9 = 0 })");
  ok("samtools view -C -T ref.fa --write-index -o x.cram x.bam");
  for (const std::string file : {"x.bam", "x.cram"}) {
    expect_refusal("plait call -R ref.fa -O out/a.vcf -I " + file, Fault::kInput,
                   HasSubstr(file + ": none of its reads can be used: all are unmapped"));
  }
  expect_refusal("cat x.bam | plait call -R ref.fa -I - -O out/a.vcf", Fault::kInput, HasSubstr("all are unmapped"));
}

TEST_F(UnusableReads, AreJudgedByTheOptionsAndTheChosenSample) {
  edit_reads("!/^@/ { $2 += 1024 }");
  ok("plait call -R ref.fa -I x.bam --keep-duplicates -O a.vcf");
  EXPECT_EQ(passing(records("a.vcf")), passing(records("expected.vcf")));
  expect_file_refused("-I x.bam --keep-duplicates --min-base-quality 60", HasSubstr("Lower --min-base-quality"));
  edit_reads(R"(/^@RG/ { print "@RG\tID:b\tSM:bad" } !/^@/ && NR % 2 { $5 = 0; $12 = "RG:Z:b" })");
  expect_file_refused("-I x.bam --sample-name bad", HasSubstr("low_mapping_quality"));
  ok("plait call -R ref.fa -I x.bam --sample-name SAMPLE -L chr2 -O a.vcf");
}

TEST_F(UnusableReads, InOneRegionOrNoReadsAtAllAreNoError) {
  // The good reads are the file's last thirtieth.
  edit_reads(R"(!/^@/ && ($3 == "chr1" || $4 < 6500) { $5 = 0 })");
  const Outcome dropped = run("plait call -R ref.fa -I x.bam -L chr1 -O a.vcf");
  EXPECT_EQ(dropped.status, 0);
  EXPECT_THAT(dropped.err, HasSubstr("most reads were dropped"));
  for (const std::string keep : {"reads.bam chr2", "-H reads.bam"}) {
    ok("samtools view -b -o y.bam " + keep + "; plait call -R ref.fa -I y.bam -L chr1 -O a.vcf");
    EXPECT_THAT(records("a.vcf"), testing::IsEmpty());
  }
}

TEST_F(UnusableReads, CanStillBeExplained) {
  edit_reads("!/^@/ { $2 += 1024 }");
  const Outcome outcome = run("plait explain -R ref.fa -I x.bam chr1:840");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: x.bam: nearly none of its reads can be used"));
  EXPECT_THAT(outcome.out, HasSubstr("duplicate"));
}

}  // namespace
}  // namespace plait::test
