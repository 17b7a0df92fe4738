// Several files, several samples, and other ploidies.

#include <algorithm>

#include "tests/support/in_sample.hpp"
#include "tests/support/planting.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

using SeveralFiles = InSample;

TEST_F(SeveralFiles, OfOneSampleGiveTheRecordsOfTheMergedFile) {
  const Outcome outcome =
      run("samtools view -b -s 1.4 -U b.bam -o a.bam reads.bam; samtools index a.bam\n"
          "samtools view -C -T ref.fa --write-index -o b.cram b.bam\n"
          "plait call -R ref.fa -I b.cram -I a.bam -O out/a.vcf");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_records(folder / "out/a.vcf"), read_records(folder / "expected.vcf"));
}

TEST_F(SeveralFiles, KeepTheirSamplesApartWhenTheirGroupsShareAnId) {
  const Outcome outcome = succeed(
      "samtools view -h reads.bam chr2 | sed s/SM:SAMPLE/SM:A/ | samtools view -b --write-index -o a.bam\n"
      "call -I a.bam -O out/a.vcf; bcftools query -f '%CHROM[ %SAMPLE=%GT]\\n' out/a.vcf | sed "
      "'s#[0-9][/|][0-9]#called#g' | uniq");
  EXPECT_EQ(outcome.out, "chr1 A=./. SAMPLE=called\nchr2 A=called SAMPLE=called\n") << outcome.err;
}

TEST_F(SeveralFiles, MergedIntoOneCramKeepTheirSamplesApart) {
  ok("samtools view -h reads.bam chr2 | sed 's/SM:SAMPLE/SM:A/; s/\\(ID:\\|RG:Z:\\)/&a/' | samtools view -b "
     "--write-index -o a.bam\n"
     "samtools merge -O cram --reference ref.fa --write-index both.cram reads.bam a.bam\n"
     "call -I a.bam -O out/bams.vcf; plait call -R ref.fa -I both.cram -O out/both.vcf\n"
     "plait call -R ref.fa -I both.cram --sample-name SAMPLE -O out/one.vcf");
  EXPECT_EQ(records("out/both.vcf"), records("out/bams.vcf"));
  EXPECT_EQ(records("out/one.vcf"), records("expected.vcf"));
}

TEST_F(SeveralFiles, WithoutSmAreNotMergedByTheirNames) {
  ok("mkdir a b; samtools view -h -x RG reads.bam | grep -v '^@RG' | samtools view -b -s 1.4 -U b/sorted.bam -o "
     "a/sorted.bam\n"
     "cp a/sorted.bam SAMPLE.bam");
  const std::string both = "plait call -R ref.fa -I a/sorted.bam -I b/sorted.bam -O out/a.vcf";
  expect_refusal(both, Fault::kInput, HasSubstr("b/sorted.bam: it and a/sorted.bam would both be the sample 'sorted'"));
  expect_refusal("call -I SAMPLE.bam -O out/a.vcf", Fault::kInput, HasSubstr("would both be the sample 'SAMPLE'"));
  ok(both + " --sample-name SAMPLE");
  EXPECT_EQ(records("out/a.vcf"), records("expected.vcf"));
}

TEST_F(SeveralFiles, MustDifferAndShareTheirContigs) {
  expect_refusal("call -I ./reads.bam -O out/a.vcf", Fault::kUsage, HasSubstr("./reads.bam: it is given twice"));
  expect_refusal(
      "samtools view -h reads.bam | sed s/LN:8000/LN:8001/ | samtools view -b --write-index -o a.bam; call -I a.bam -O "
      "out/a.vcf",
      Fault::kInput, HasSubstr("a.bam: its header has chr2 with 8001 bases where reads.bam has chr2 with 8000 bases"));
}

bool is_mendelian(const Record& record) {
  const auto alleles = [&](int sample) { return split(split(record.describe(sample), ' ').back(), '/'); };
  const auto gives = [&](int parent, int copy) { return std::ranges::count(alleles(parent), alleles(0)[copy]) > 0; };
  return alleles(0)[0] != "." && ((gives(1, 0) && gives(2, 1)) || (gives(1, 1) && gives(2, 0)));
}

TEST(JointCalls, OfARealTrioAreMendelian) {
  SKIP_WITHOUT_REAL_DATA();
  const fs::path set = real_data_folder() / "trio-2x250";
  options::CallOptions options = options_for(set);
  options.reads = {set / "HG002.bam", set / "HG003.bam", set / "HG004.bam"};
  int sites = 0;
  int consistent = 0;
  for (const std::string& line : call(options)) {
    if (Record(line).column(6) != "PASS") continue;
    ++sites;
    consistent += is_mendelian(Record(line)) ? 1 : 0;
  }
  RecordProperty("consistent", std::to_string(consistent) + " of " + std::to_string(sites));
  EXPECT_GE(sites, 140);
  EXPECT_GE(consistent, 0.98 * sites);
}

class Ploidies : public Calls {
 protected:
  void expect_planted_copies(int ploidy, double depth) {
    library.ploidy = options.ploidy = ploidy;
    library.depth = depth;
    std::vector<i64> expected;
    expected.reserve(contig.variants.size());
    for (const PlantedVariant& variant : contig.variants) expected.push_back(count_bits(variant.copies));
    std::vector<i64> copies;
    for (const std::string& line : run()) {
      const std::string genotype = Record(line).format("GT");
      EXPECT_EQ(genotype.size(), (2 * ploidy) - 1);
      copies.push_back(std::ranges::count(genotype, '1'));
    }
    EXPECT_EQ(copies, expected);
  }
};

TEST_F(Ploidies, OfOne) {
  contig.variants = {snp(500, 1), deletion(1000, 7, 1), insertion(1500, "GAT", 1)};
  expect_planted_copies(1, 20);
}

TEST_F(Ploidies, OfFour) {
  contig.variants = {snp(500, 0b0001), snp(520, 0b0110), deletion(1000, 7, 0b1110), insertion(1500, "GAT", 0b1111)};
  expect_planted_copies(4, 200);
}

TEST_F(Ploidies, OfTwentyWithFiveRareAllelesInOneWindow) {
  contig.bases.resize(1000);
  for (int allele = 0; allele < 5; ++allele) contig.variants.push_back(snp(500 + (15 * allele), 1U << allele));
  expect_planted_copies(20, 1000);
}

TEST_F(Calls, OneHetAmongFiftySamples) {
  contig.bases.resize(1000);
  data.contigs = {contig};
  for (int sample = 0; sample < 50; ++sample) {
    library.sample = "s" + std::to_string(100 + sample);
    contig.variants = sample == 17 ? std::vector{snp(500, 1)} : std::vector<PlantedVariant>();
    for (const SimulatedRead& read : simulate_reads(random, contig, library)) data.reads.push_back(read);
  }
  const Lines records = call(data);
  ASSERT_EQ(records.size(), 1);
  const Record record(records[0]);
  EXPECT_EQ(record.column(6) + " " + record.format("GT", 17) + " " + record.info("AC") + " " + record.info("AN"),
            "PASS 0/1 1 100");
}

}  // namespace
}  // namespace plait::test
