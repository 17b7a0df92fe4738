// Names from users' files and command lines stay text in every output, and lead to no server.

#include <nlohmann/json.hpp>

#include "tests/support/every_command.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using OddNames = EveryCommand;

constexpr const char* kOddName = R"(=x<script>"a",b\{}%s&)";

TEST_F(OddNames, OfSamplesAndFilesStayText) {
  folder.write("name", kOddName);
  ok(R"(name=$(cat name); file=$'a\n##x=<b>"\xff'.bam
        samtools view -H reads.bam | grep -v '^@RG' >header; printf '@RG\tID:SAMPLE\tSM:%s\tLB:%s\n' "$name" "$name" >>header
        samtools reheader -P header reads.bam >"$file"; cp ref.fa "$file.fa"
        plait call -R "$file.fa" -I "$file" -O a.vcf.gz --bam-output a.bam --stats a.json; samtools quickcheck a.bam
        plait recall --vcf a.vcf.gz -R "$file.fa" -I "$file" -L chr2 -O b.bcf
        plait explain -R "$file.fa" -I "$file" chr1:840 --html a.html
        printf '%s\tconfident.bed\n' "$name" >strata; cp b.bcf "$file.bcf"
        plait eval truth.vcf "$file.bcf" -r "$file.fa" --stratification strata -o e)");
  for (const std::string file : {"a.vcf.gz", "b.bcf"})
    EXPECT_EQ(ok("bcftools query -l " + file), kOddName + std::string("\n"));
  for (const std::string file : {"a.vcf.gz", "b.bcf", "e.vcf.gz"}) {
    const Outcome header = succeed("bcftools view -h " + file);
    EXPECT_EQ(header.err, "");
    EXPECT_THAT(header.out, Not(HasSubstr("\n##x=")));
  }
  for (const std::string page : {"a.html", "e.html"}) {
    EXPECT_THAT(read_file(folder / page), HasSubstr("=x&#60;script&#62;&#34;a&#34;"));
    EXPECT_THAT(read_file(folder / page), Not(testing::AnyOf(HasSubstr("x<script"), HasSubstr("x=<b>"))));
  }
  EXPECT_THAT(read_file(folder / "e.extended.csv"), HasSubstr(R"(,"'=x<script>""a"",b\{}%s&",)"));
  EXPECT_TRUE(nlohmann::json::accept(read_file(folder / "e.runinfo.json")));
  EXPECT_THAT(nlohmann::json::parse(ok("gzip -dc e.metrics.json.gz")).dump(),
              HasSubstr(nlohmann::json(kOddName).dump()));
}

TEST_F(OddNames, OfContigsStayTextOrAreRefused) {
  ok(R"(sed 's/chr1/a"<b>\\/' ref.fa >x.fa; samtools view -H reads.bam | sed 's/chr1/a"<b>\\/' >header
        samtools reheader header reads.bam >x.bam; plait explain -R x.fa -I x.bam 'a"<b>\:840' --html a.html --dot a.dot)");
  EXPECT_THAT(read_file(folder / "a.html"), testing::AllOf(HasSubstr("a&#34;&#60;b&#62;"), Not(HasSubstr("\"<b>"))));
  EXPECT_THAT(read_file(folder / "a.dot"), HasSubstr(R"(a\"<b>\\:)"));
  for (const std::string command : {"call -R x.fa -I x.bam -O out/a.vcf", "eval truth.vcf truth.vcf -r x.fa -o out/e"})
    expect_refusal("plait " + command, Fault::kInput, HasSubstr(R"(the contig name 'a"<b>\' cannot stand in a VCF)"));
  expect_refusal("call -O out/a.vcf --sample-name $'a\\tb'", Fault::kUsage, HasSubstr("a tab or a line break"));
}

TEST_F(OddNames, InFilesOpenNoConnection) {
  if (run("strace -o /dev/null true").status != 0) GTEST_SKIP() << "strace is needed";
  ok(R"(samtools view -C -T ref.fa -O cram,multi_seq_per_slice=1,seqs_per_slice=100000,bases_per_slice=9000000 -o y.cram reads.bam
        samtools view -H y.cram | sed 's|UR:.*|UR:http://127.0.0.1:1/ref.fa|' >header; samtools reheader header y.cram >x.cram
        samtools faidx ref.fa chr1 >part.fa; printf 'a\thttp://127.0.0.1:1/a.bed\n' >strata
        sed 's|dbsnp=""|dbsnp="http://127.0.0.1:1/a.vcf"|' expected.vcf >old.vcf
        echo '{"htsget": {"format": "BAM", "urls": [{"url": "http://127.0.0.1:1/a.bam"}]}}' >ticket)");
  for (const std::string command : {"call -R ref.fa -I ticket -O out/a.vcf", "eval truth.vcf ticket -r ref.fa -o out/e",
                                    "call -R part.fa -I x.cram -O out/a.vcf --device cpu",
                                    "recall --vcf old.vcf -R ref.fa -I reads.bam -L chr2 -O out/a.vcf --device cpu",
                                    "eval truth.vcf truth.vcf -r ref.fa --stratification strata -o out/e"}) {
    SCOPED_TRACE(command);
    // The leak check cannot run under strace.
    expect_refusal(
        "ASAN_OPTIONS=detect_leaks=0 REF_PATH=http://127.0.0.1:1/%s strace -f -o trace -e trace=network plait " +
            command,
        Fault::kInput, HasSubstr("error"));
    EXPECT_THAT(read_file(folder / "trace"), testing::AllOf(HasSubstr("exited with 3"), Not(HasSubstr("AF_INET"))));
  }
}

}  // namespace
}  // namespace plait::test
