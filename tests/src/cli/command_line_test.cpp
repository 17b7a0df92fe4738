// The program as users run it: formats, messages, exit statuses, and what is left on the disk.

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class CommandLine : public InSample {
 protected:
  Lines expected = read_records(sample_folder() / "expected.vcf");
};

TEST_F(CommandLine, WritesEachFormatWithItsIndex) {
  ASSERT_EQ(run("call -O out/a.vcf; call -O out/a.vcf.gz --threads 8; call -O out/a.bcf").status, 0);
  EXPECT_THAT(outputs(), ElementsAre("a.bcf", "a.bcf.csi", "a.vcf", "a.vcf.gz", "a.vcf.gz.tbi"));
  EXPECT_EQ(read_records(folder / "out/a.vcf"), expected);
  EXPECT_EQ(read_records(folder / "out/a.vcf.gz"), expected);
  const Outcome binary = succeed("bcftools view -H -r chr2 out/a.bcf");
  EXPECT_THAT(binary.out, testing::StartsWith("chr2\t"));
  EXPECT_EQ(binary.err, "");
  EXPECT_EQ(ok("bcftools view -Ou -r chr2 out/a.vcf.gz | bcftools view -H"), binary.out);
}

TEST_F(CommandLine, KeepsLogsOffStandardOutput) {
  const Outcome outcome = succeed("call -O - --device cpu | grep -v '^#'");
  EXPECT_EQ(split(outcome.out, '\n'), expected);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("calling on CPU"), HasSubstr("wrote " + std::to_string(expected.size()) + " records")));
}

TEST_F(CommandLine, WritesToDevicesAndAddsToStandardOutput) {
  ok("call -L chr2 -O /dev/null --gvcf /dev/null; echo first >log; call -L chr2 -O /dev/stdout --stats /dev/stderr "
     ">>log 2>&1");
  EXPECT_THAT(read_file(folder / "log"),
              AllOf(testing::StartsWith("first\n"), HasSubstr("#CHROM"), HasSubstr("\"tiles\"")));
}

TEST_F(CommandLine, StatsCountEveryReadOnceHoweverItIsTiled) {
  ASSERT_EQ(run("samtools view -h reads.bam | awk -v OFS='\\t' '!/^@/ && NR % 50 == 0 { $5 = 3 } 1' |\n"
                "  samtools view -b --write-index -o low.bam\n"
                "plait call -R ref.fa -I low.bam -O out/a.vcf --stats out/a.json --tile-size 999 --device cpu")
                .status,
            0);
  const auto stats = nlohmann::json::parse(read_file(folder / "out/a.json"));
  const int all = std::stoi(ok("samtools view -c low.bam"));
  const int good = std::stoi(ok("samtools view -c -q 5 low.bam"));
  EXPECT_EQ(stats["reads"]["kept"], good);
  EXPECT_EQ(stats["reads"]["dropped"]["low_mapping_quality"], all - good);
  EXPECT_EQ(stats["windows"]["cpu"], stats["windows"]["total"]);
  EXPECT_EQ(stats["windows"]["gpu"], 0);
  EXPECT_EQ(stats["records"]["total"], read_records(folder / "out/a.vcf").size());
  EXPECT_GT(stats["cells"]["cpu"], 1'000'000);
  EXPECT_GT(stats["seconds"]["stages"]["likelihoods"], 0);
  EXPECT_GT(stats["peak_memory_bytes"]["host"], 1'000'000);
}

TEST_F(CommandLine, PadsAndExcludesIntervals) {
  const auto records_of = [&](const std::string& regions) { return ok("call -O - " + regions + " | grep -v '^#'"); };
  EXPECT_THAT(records_of("-XL chr1"), AllOf(testing::StartsWith("chr2"), records_of("-L chr2")));
  EXPECT_EQ(records_of("-XL chr1:1-5000 -XL chr1:9001-20000 -L chr1"), records_of("-L chr1:5001-9000 -L chr1:20001+"));
  EXPECT_EQ(records_of("-L chr2:500-7000 -XL chr2:4000 -ip 1500"), records_of("-L chr2:1-2499 -L chr2:5501+"));
  expect_refusal("call -O out/a.vcf -XL 1", Fault::kUsage, HasSubstr("-XL 1: the reads' header has no contig '1'"));
}

TEST_F(CommandLine, ExplainTakesTheRegionsOfACall) {
  const std::string explain = "plait explain -R ref.fa -I reads.bam ";
  const std::string story = ok(explain + "chr1:840");
  for (const std::string regions :
       {"-L chr1:840", "-L chr1:840-840", "-L confident.bed chr1:840", "chr1:840 -L chr1:850 -ip 10"})
    EXPECT_EQ(ok(explain + regions), story) << regions;
  for (const std::string regions : {"-L chr2", "-XL chr1:800-900"}) {
    EXPECT_EQ(
        ok(explain + regions + " chr1:840"),
        story + "But chr1:840 lies outside the regions of -L and -XL, so a call with them writes no record there.\n");
  }
  expect_refusal(explain + "-L chr1:800-899", Fault::kUsage,
                 HasSubstr("it has 100 bases, and explain is about one site"));
  expect_refusal(explain, Fault::kUsage, HasSubstr("a site is required"));
}

TEST_F(CommandLine, WithoutACardAutoSaysWhyAndGpuIsAnError) {
  expect_refusal("CUDA_VISIBLE_DEVICES= call -O out/a.vcf --device gpu", Fault::kDevice, HasSubstr("--device cpu"));
  const Outcome outcome = run("CUDA_VISIBLE_DEVICES= call -O out/a.vcf");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no usable GPU"), HasSubstr("calling on CPU")));
}

TEST_F(CommandLine, RefusesBadOptions) {
  expect_refusal("call", Fault::kUsage, HasSubstr("--output is required"));
  expect_refusal("call -O out/a.vcf --device tpu", Fault::kUsage, HasSubstr("tpu"));
  expect_refusal("call -O out/a.vcf --threads 0", Fault::kUsage, HasSubstr("--threads"));
  expect_refusal("call -O out/a.txt", Fault::kUsage, HasSubstr("out/a.txt: its name does not tell the format"));
  expect_refusal("call -O out/a.vcf -L 1", Fault::kUsage, HasSubstr("no contig '1'"));
  expect_refusal("call -O truth.vcf -L ./truth.vcf", Fault::kUsage, HasSubstr("already reads or writes"));
  expect_refusal("call -O out/a.vcf.gz --stats out/a.vcf.gz.tbi", Fault::kUsage, HasSubstr("already reads or writes"));
  for (const std::string taken : {"reads.bam", "reads.bam.bai", "ref.fa.fai", "./out/../out/a.vcf"})
    expect_refusal("call -O out/a.vcf --stats " + taken, Fault::kUsage, HasSubstr("already reads or writes"));
  expect_refusal("call -O - --stats /dev/stdout", Fault::kUsage, HasSubstr("already reads or writes"));
  expect_refusal("cat reads.bam | plait call -R - -I - -O out/a.vcf", Fault::kUsage,
                 HasSubstr("one pipe is given for two"));
}

}  // namespace
}  // namespace plait::test
