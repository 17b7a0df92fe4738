#include "plait/call.hpp"
#include "plait/compare.hpp"
#include "plait/version.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Api : public InSample {
 protected:
  [[nodiscard]] CallRequest request(std::vector<std::pair<std::string, std::string>> options) const {
    options.insert(options.begin(), {{"device", "cpu"}, {"log-level", "error"}});
    return {folder / "ref.fa", {folder / "reads.bam"}, {}, options, "a test"};
  }
};

TEST_F(Api, GivesTheRecordsOfTheFileInOrder) {
  std::vector<CallRecord> found;
  Lines lines;
  const CallSummary summary =
      call_regions(request({{"output", folder / "a.vcf.gz"}, {"tile-size", "3000"}}), [&](const CallRecord& record) {
        found.push_back(record);
        lines.push_back(record.line);
      });
  ASSERT_EQ(lines, records("expected.vcf"));
  EXPECT_EQ(split(ok("tabix a.vcf.gz chr1 chr2"), '\n'), lines);
  EXPECT_THAT(summary.samples, ElementsAre("SAMPLE"));
  EXPECT_EQ(summary.records, lines.size());
  EXPECT_EQ(summary.kept_reads, std::stoi(ok("samtools view -c reads.bam")));
  const Record third(lines[2]);
  EXPECT_EQ(found[2].contig, "chr1");
  EXPECT_EQ(found[2].position, 840);
  EXPECT_THAT(found[2].alleles, ElementsAre("G", "A"));
  EXPECT_EQ(found[2].quality, std::stod(third.column(5)));
  EXPECT_TRUE(found[2].passes);
  EXPECT_THAT(found[2].genotypes, ElementsAre(third.format("GT")));
}

TEST_F(Api, PassesOnErrorsAndLeavesNoFile) {
  const auto message = [&](const CallRequest& own) {
    return error_of(Fault::kUsage, [&] { call_regions(own, [](const CallRecord&) {}); });
  };
  EXPECT_THAT(message({}), HasSubstr("the reference and the reads are required"));
  EXPECT_THAT(message(request({{"colour", "red"}})), HasSubstr("--colour: there is no such option"));
  EXPECT_THAT(message(request({{"ploidy", "0"}})), HasSubstr("--ploidy: '0' is not a whole number from 1 to 64"));
  EXPECT_THROW(call_regions(request({{"output", folder / "out/a.vcf"}}),
                            [](const CallRecord&) { throw std::range_error("enough"); }),
               std::range_error);
  EXPECT_THAT(outputs(), testing::IsEmpty());
}

TEST_F(Api, ComparesWithoutWritingFiles) {
  ok("grep -v '^chr1\t840\t' expected.vcf >fewer.vcf");
  const Lines before = folder.list();
  CompareRequest own;
  own.truth = folder / "expected.vcf";
  own.query = folder / "fewer.vcf";
  own.reference = folder / "ref.fa";
  const plait::Comparison comparison = compare_calls(own);
  const int snps = std::stoi(ok("bcftools view -H -v snps expected.vcf | wc -l"));
  EXPECT_EQ(comparison.snps.true_positives, snps - 1);
  EXPECT_EQ(comparison.snps.false_negatives, 1);
  EXPECT_EQ(comparison.snps.precision, 1);
  EXPECT_EQ(comparison.snps.recall, (snps - 1.0) / snps);
  EXPECT_EQ(comparison.indels.f1, 1);
  EXPECT_EQ(folder.list(), before);
}

TEST_F(Api, TheProgramSaysWhatItIsAndWhatItCanUse) {
  EXPECT_THAT(ok("plait --version"), testing::MatchesRegex(std::string("plait ") + kVersion +
                                                           "\ncommit: ([0-9a-f]{12,}|unknown)\nback ends: cpu.*\n"));
  EXPECT_THAT(ok("CUDA_VISIBLE_DEVICES= plait devices"),
              testing::MatchesRegex("cpu: CPU .* threads: usable\ngpu: not usable: .*--device cpu.*\n"));
}

using GpuList = InSample;

TEST_F(GpuList, HasTheCard) {
  SKIP_WITHOUT_DEVICE("gpu");
  EXPECT_THAT(ok("plait devices"), testing::ContainsRegex("\ngpu 0: NVIDIA .*, compute capability .* GB: usable\n"));
}

}  // namespace
}  // namespace plait::test
