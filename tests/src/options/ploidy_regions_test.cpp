// Ploidy that changes along the genome and between samples.

#include "src/options/ploidies.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sex, SetsXAndYOfEachBuildButForTheirPseudoautosomalRegions) {
  struct Build {
    int x_length;
    int y_length;
    int last_of_first;    // on X, from 1
    int first_of_second;  // the same
  };
  options::CallSettings settings;
  settings.sexes = {"female", "son=male"};
  const Lines samples = {"mother", "son"};
  for (const Build build : {Build{155'270'560, 59'373'566, 2'699'520, 154'931'044},
                            {156'040'895, 57'227'415, 2'781'479, 155'701'383},
                            {154'259'566, 62'460'029, 2'394'410, 153'925'835}}) {
    const std::vector<Contig> contigs = {{"1", 9000}, {"X", build.x_length}, {"Y", build.y_length}};
    const model::PloidyMap map = options::ploidies_of(settings, contigs, samples);
    const auto at = [&](int contig, int pos) {
      const std::span<const int> ploidies = map.at(contig, pos - 1).ploidies;
      return std::vector(ploidies.begin(), ploidies.end());
    };
    EXPECT_THAT(at(0, 1), ElementsAre(2, 2));
    for (const int pos : {build.last_of_first, build.first_of_second}) EXPECT_THAT(at(1, pos), ElementsAre(2, 2));
    for (const int pos : {build.last_of_first + 1, build.first_of_second - 1})
      EXPECT_THAT(at(1, pos), ElementsAre(2, 1));
    EXPECT_THAT(at(2, 10'000'000), ElementsAre(0, 1));
  }
}

using PloidyRegions = InSample;

TEST_F(PloidyRegions, OfASonAndADaughterOnY) {
  // chr1 becomes the start of GRCh38's Y, whose first 10,000 bases are not shared with X.
  ok(R"({ echo '>chrY'; { samtools faidx ref.fa chr1 | sed 1d | tr -d '\n'; head -c 57195415 /dev/zero | tr '\0' N; } |
          fold; echo; } >y.fa
        for child in son daughter; do
          samtools view -h reads.bam chr1 | sed "/SN:chr2/d; s/chr1/chrY/g; s/LN:32000/LN:57227415/; s/SM:SAMPLE/SM:$child/" |
            samtools view -b --write-index -o $child.bam
        done)");
  const std::string call = "plait call -R y.fa -I son.bam -I daughter.bam -L chrY:4074 -L chrY:17910 --sex son=male ";
  const std::string query = " -O - | bcftools query -f '%AN[ %GT]\\n'";
  EXPECT_EQ(ok(call + "--sex daughter=female" + query), "1 . 1\n2 . 1/1\n");
  EXPECT_EQ(ok(call + "--sex daughter=female --diploid-coding" + query), "2 ./. 1/1\n2 ./. 1/1\n");
  expect_refusal(call + "-O out/a.vcf", Fault::kUsage, HasSubstr("it gives none for daughter"));
  expect_refusal("call --sex male -O out/a.vcf", Fault::kUsage, HasSubstr("no human X or Y"));
}

TEST_F(PloidyRegions, HoldForRecordsAndBlocksToTheBase) {
  ok(R"(printf 'chr1\t1000\t4080\t1\nchr1\t9000\t9900\t3\nchr1\t17000\t18000\t0\n' >p.bed
        call --ploidy-regions p.bed -L chr1 -O out/a.vcf --gvcf out/a.g.vcf
        call --ploidy-regions p.bed -L chr1 --gvcf out/coded.g.vcf --diploid-coding)");
  EXPECT_EQ(ok("bcftools query -t chr1:4074,chr1:9874,chr1:17910,chr1:20372 -f '[%GT]\\n' out/a.vcf"),
            "1\n1/1/1\n1/1\n");
  const Lines lines = records("out/a.g.vcf");
  for (const auto& [pos, genotype] :
       {std::pair(1000, "0/0"), {1001, "0"}, {9001, "0/0/0"}, {9901, "0/0"}, {17'500, "."}})
    EXPECT_EQ(record_over(lines, pos).format("GT"), genotype) << pos;
  EXPECT_EQ(split(record_over(lines, 1001).format("PL"), ',').size(), 2);
  const Lines coded = records("out/coded.g.vcf");
  EXPECT_EQ(record_over(coded, 1001).format("GT"), "0/0");
  EXPECT_EQ(split(record_over(coded, 1001).format("PL"), ',').size(), 3);
  EXPECT_EQ(record_over(coded, 4074).format("GT"), "1/1");
  EXPECT_EQ(split(record_over(coded, 4074).format("PL"), ',').size(), 6);
  EXPECT_EQ(log_of("bcftools view -Ou out/a.g.vcf >/dev/null"), "");
}

TEST_F(PloidyRegions, MustBeClear) {
  const auto refuse = [&](const std::string& rows, const std::string& message) {
    expect_refusal("printf '" + rows + "' >p.bed; call --ploidy-regions p.bed -O out/a.vcf", Fault::kInput,
                   HasSubstr(message));
  };
  refuse(R"(chr1\t0\t10\n)", "column 4 is no ploidy");
  refuse(R"(chr1\t0\t10\t1.5\n)", "column 4 is no ploidy");
  refuse(R"(chr1\t0\t10\t1\nchr1\t9\t20\t3\n)", "overlaps one with another ploidy");
  refuse(R"(chr1\t0\t10\t1\nchrr2\t0\t10\t1\n)", "p.bed, line 2: the reads' header has no contig 'chrr2'");
  refuse(R"(chr1\t0\t10\t\t1\n)", "column 4 is no ploidy from 0 to 64: ''");
  refuse(R"(chr1,,10,20,1\n)", "column 2 is empty");
}

TEST_F(PloidyRegions, TakeASpreadsheetsDecimals) {
  ok("call -L chr2:1-2000 --ploidy 4 -O four.vcf; call -L chr2:1-2000 --ploidy 4.0 -O a.vcf");
  ASSERT_THAT(records("four.vcf"), testing::Not(testing::IsEmpty()));
  EXPECT_EQ(records("a.vcf"), records("four.vcf"));
  for (const std::string row : {R"(chr2\t0\t8000\t4.0)", "chr2;0;8000;4,00", "chr2,0,8000,4.000"}) {
    ok("printf '" + row + "' >p.bed; call -L chr2:1-2000 --ploidy-regions p.bed -O a.vcf");
    EXPECT_EQ(records("a.vcf"), records("four.vcf")) << row;
  }
}

}  // namespace
}  // namespace plait::test
