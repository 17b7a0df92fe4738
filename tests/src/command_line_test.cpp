// The program as users run it: formats, messages, exit statuses, and what is left on the disk.

#include <csignal>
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
  const Outcome binary = run("bcftools view -H -r chr2 out/a.bcf");
  EXPECT_THAT(binary.out, testing::StartsWith("chr2\t"));
  EXPECT_EQ(binary.err, "");
  EXPECT_EQ(run("bcftools view -Ou -r chr2 out/a.vcf.gz | bcftools view -H").out, binary.out);
}

TEST_F(CommandLine, KeepsLogsOffStandardOutput) {
  const Outcome outcome = run("call -O - --device cpu | grep -v '^#'");
  EXPECT_EQ(split(outcome.out, '\n'), expected);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("calling on CPU"), HasSubstr("wrote " + std::to_string(expected.size()) + " records")));
}

TEST_F(CommandLine, ReadsCramAndABgzippedReferenceWithoutAnIndex) {
  const Outcome outcome =
      run("samtools view -C -T ref.fa --write-index -o reads.cram reads.bam\n"
          "tr ACGT acgt <ref.fa | bgzip >other.fa.gz; rm ref.fa ref.fa.fai\n"
          "plait call -R other.fa.gz -I reads.cram -O out/a.vcf --tile-size 7000");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_records(folder / "out/a.vcf"), expected);
}

TEST_F(CommandLine, TakesEqualSignsInSeqAndNamesASampleAfterItsFile) {
  const Outcome outcome =
      run("samtools calmd -e reads.bam ref.fa | grep -v '^@RG' | samtools view -x RG -b --write-index -o NA1.bam\n"
          "plait call -R ref.fa -I NA1.bam -O out/a.vcf; bcftools query -l out/a.vcf");
  EXPECT_EQ(outcome.out, "NA1\n");
  EXPECT_EQ(read_records(folder / "out/a.vcf"), expected);
}

TEST_F(CommandLine, StatsCountEveryReadOnceHoweverItIsTiled) {
  ASSERT_EQ(run("samtools view -h reads.bam | awk -v OFS='\\t' '!/^@/ && NR % 50 == 0 { $5 = 3 } 1' |\n"
                "  samtools view -b --write-index -o low.bam\n"
                "plait call -R ref.fa -I low.bam -O out/a.vcf --stats out/a.json --tile-size 999 --device cpu")
                .status,
            0);
  const auto stats = nlohmann::json::parse(read_file(folder / "out/a.json"));
  const int all = std::stoi(run("samtools view -c low.bam").out);
  const int good = std::stoi(run("samtools view -c -q 5 low.bam").out);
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
  const auto records_of = [&](const std::string& regions) {
    return run("call -O - " + regions + " | grep -v '^#'").out;
  };
  EXPECT_THAT(records_of("-XL chr1"), AllOf(testing::StartsWith("chr2"), records_of("-L chr2")));
  EXPECT_EQ(records_of("-XL chr1:1-5000 -XL chr1:9001-20000 -L chr1"), records_of("-L chr1:5001-9000 -L chr1:20001+"));
  EXPECT_EQ(records_of("-L chr2:500-7000 -XL chr2:4000 -ip 1500"), records_of("-L chr2:1-2499 -L chr2:5501+"));
  expect_refusal("call -O out/a.vcf -XL 1", Fault::kUsage, HasSubstr("-XL 1: the reads' header has no contig '1'"));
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
  expect_refusal("call -O out/a.vcf --stats reads.bam", Fault::kUsage, HasSubstr("already reads or writes"));
}

TEST_F(CommandLine, RefusesBadReads) {
  const auto refuse = [&](const std::string& prepare, const std::string& message) {
    expect_refusal(prepare + "\nplait call -R ref.fa -I x.bam -O out/a.vcf.gz", Fault::kInput,
                   HasSubstr("x.bam: " + message));
  };
  refuse("", "No such file");
  refuse("cp ref.fa x.bam", "this is not a BAM or CRAM file");
  refuse("cp reads.bam x.bam", "it has no readable index. Sort the file by position and index it with samtools index.");
  refuse("head -c 90000 reads.bam >x.bam; cp reads.bam.bai x.bam.bai", "the file is cut short");
  refuse("cp reads.bam x.bam; printf XXXX | dd of=x.bam bs=1 seek=90000 conv=notrunc", "the reads in chr1:");
}

TEST_F(CommandLine, RefusesAnotherReference) {
  const auto refuse = [&](const std::string& prepare, const std::string& message) {
    expect_refusal("rm -f x.fa*; " + prepare + "\nplait call -R x.fa -I reads.bam --threads 1 -O out/a.vcf",
                   Fault::kInput, HasSubstr("x.fa: " + message));
  };
  refuse("true", "No such file");
  refuse("sed s/chr// ref.fa >x.fa", "it has no contig 'chr1', on which reads.bam has reads; its first is '1'");
  refuse("sed 2d ref.fa >x.fa", "contig chr1 has 31940 bases here but 32000 in reads.bam");
  refuse("gzip <ref.fa >x.fa", "it has no index, and none could be made");
  refuse("sed 2d ref.fa >x.fa; cp ref.fa.fai x.fa.fai", "there are no bases where its index puts chr1");
}

TEST_F(CommandLine, ReportsAnOutputThatCannotBeWritten) {
  expect_refusal("call -O none/a.vcf", Fault::kResource, HasSubstr("none/a.vcf: it cannot be written"));
  expect_refusal("call -O /dev/full", Fault::kResource, HasSubstr("No space left"));
  expect_refusal("ulimit -f 4; call -O out/a.vcf.gz --device cpu", Fault::kResource,
                 HasSubstr("out/a.vcf.gz: it cannot"));
}

TEST_F(CommandLine, AFailedOrInterruptedRunLeavesAnOlderOutputWhole) {
  ASSERT_EQ(run("call -O out/a.vcf.gz -L chr2").status, 0);
  const std::string before = run("cksum out/*").out;
  const Outcome interrupted =
      run("plait call -R ref.fa -I reads.bam -O out/a.vcf.gz --device cpu --tile-size 1 &\n"
          "until ls -A out | grep -q part; do sleep 0.01; done; sleep 0.1; kill $!; wait $!");
  EXPECT_EQ(interrupted.status, 128 + SIGTERM);
  EXPECT_NE(run("printf XXXX | dd of=reads.bam bs=1 seek=90000 conv=notrunc; call -O out/a.vcf.gz").status, 0);
  EXPECT_THAT(outputs(), ElementsAre("a.vcf.gz", "a.vcf.gz.tbi"));
  EXPECT_EQ(run("cksum out/*").out, before);
}

}  // namespace
}  // namespace plait::test
