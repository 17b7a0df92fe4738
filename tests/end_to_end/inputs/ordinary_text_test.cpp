// References, regions and calls as people, Windows and spreadsheets save them.

#include "tests/support/every_command.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// Filters that keep the meaning of any text file.
Lines ways_to_save() {
  return {R"(sed 's/$/\r/')",
          R"(tr '\n' '\r')",
          R"(cat <(printf '\xef\xbb\xbf') -)",
          R"(sed 's/$/\r/' | iconv -t UTF-16)",
          R"(cat <(printf '\xfe\xff') <(iconv -t UTF-16BE))",
          R"(sed 's/$/ \t/;3G' | cat <(echo) - <(echo))",
          "head -c -1",
          "gzip",
          R"(sed 's/$/\r/' | bgzip)"};
}

constexpr const char* kQuoteCells = R"(sed 's/"/""/g; s/[^\t]*/"&"/g; s/$/\t\t/')";

class OrdinaryText : public EveryCommand {
 protected:
  void save(const std::string& way, const std::string& from, const std::string& to) const {
    ok("rm -f " + to + "*; (" + way + ") <" + from + " >" + to);
  }

  void expect_clean_with_reference(const std::string& path) const {
    expect_clean_results("-I reads.bam -R " + path);
    EXPECT_EQ(comparison("truth.vcf expected.vcf -r " + path), comparison("truth.vcf expected.vcf -r ref.fa"));
  }

  void expect_reference_refused(const std::string& make, const std::string& message, bool by_eval_too = true) const {
    ok("rm -f x.fa*; " + make);
    expect_all_refuse("-R x.fa -I reads.bam", HasSubstr(message));
    if (by_eval_too)
      expect_refusal("plait eval truth.vcf expected.vcf -r x.fa -o out/e", Fault::kInput, HasSubstr(message));
  }
};

TEST_F(OrdinaryText, AReferenceMayBeSavedInAnyWay) {
  Lines ways = ways_to_save();
  ways.insert(ways.end(), {"sed '/>/!y/ACGT/acgt/; s/>.*/& a description/' | bgzip", "sed '5{N;s/\\n//}'",
                           "sed '/>/!s/.\\{10\\}/& /g'"});
  for (const std::string& way : ways) {
    SCOPED_TRACE(way);
    save(way, "ref.fa", "x.fa");
    expect_clean_with_reference("x.fa");
  }
  expect_clean_results("-I reads.bam -R <(cat ref.fa)");
}

TEST_F(OrdinaryText, AReferenceMayLieInAReadOnlyFolder) {
  // Not even root can write in /dev/fd, nor make a file with a name of over 255 bytes.
  const std::string long_name(253, 'x');
  ok("bgzip <ref.fa >x.fa.gz; samtools view -C -T ref.fa -o x.cram reads.bam; cp ref.fa " + long_name);
  expect_clean_results("-I x.cram -R /dev/fd/5 5<x.fa.gz");
  expect_clean_with_reference(long_name);
  ok("plait call -R x.fa.gz -I reads.bam -L chr2 -O a.vcf; samtools faidx --fai-idx fai --gzi-idx gzi x.fa.gz\n"
     "cmp fai x.fa.gz.fai; cmp gzi x.fa.gz.gzi");
}

TEST_F(OrdinaryText, IupacCodesAndNAreNeverCalled) {
  // The sample has 840 G>A and 824 A>T.
  ok("samtools faidx -n 1 ref.fa chr1 chr2 | sed '841s/G/r/; 825s/A/N/' >x.fa; plait call -R x.fa -I reads.bam -O "
     "a.vcf --gvcf a.g.vcf");
  Lines expected = passing(records("expected.vcf"));
  EXPECT_EQ(
      std::erase_if(expected,
                    [](const std::string& call) { return call.starts_with("840 G") || call.starts_with("824 A"); }),
      2);
  EXPECT_EQ(passing(records("a.vcf")), expected);
  for (const std::string& line : records("a.g.vcf"))
    EXPECT_THAT(Record(line).column(3), testing::MatchesRegex("[ACGTN]+"));
  ok("plait recall --vcf a.g.vcf -R x.fa -I reads.bam -L chr1:800-900 -O b.g.vcf; plait explain -R x.fa -I reads.bam "
     "chr1:840\n"
     "plait eval a.vcf b.g.vcf -r x.fa -o e --min-f1 1");
  EXPECT_EQ(records("b.g.vcf"), records("a.g.vcf"));
}

TEST_F(OrdinaryText, AnotherReferenceIsRefusedWithBothSides) {
  expect_reference_refused("true", "x.fa: No such file");
  expect_reference_refused("cp expected.vcf x.fa", "this is not FASTA");
  expect_reference_refused("bgzip <ref.fa | head -c -28 >x.fa", "x.fa: the file is cut short");
  expect_reference_refused("sed s/chr// ref.fa >x.fa",
                           "x.fa: it shares no contig with reads.bam: its first is '1', and theirs 'chr1'", false);
  expect_reference_refused("sed 2d ref.fa >x.fa", "contig chr1 has 31940 bases here but 32000 in reads.bam", false);
  expect_refusal("plait eval truth.vcf expected.vcf -r x.fa -o out/e", Fault::kInput,
                 HasSubstr("contig chr1 has 32000 bases in its header but 31940"));
  expect_reference_refused("sed '2{h;d};500G' ref.fa >x.fa", "bases of reads.bam differ from it", false);
  const std::string index = " >x.fa; cp ref.fa.fai x.fa.fai";
  expect_reference_refused("sed 2d ref.fa" + index,
                           "x.fa: its .fai belongs to another file: that has chr1 with 32000 bases from byte 6");
  expect_reference_refused("sed s/chr2/chrM/ ref.fa" + index, "where this has contig chrM");
  expect_reference_refused("head -c -500 ref.fa" + index, "that has chr2 with 8000 bases");
  ok("sed s/chr2/2/ ref.fa >y.fa");
  expect_refusal("plait call -R y.fa -I reads.bam -O out/a.vcf", Fault::kInput,
                 HasSubstr("y.fa: it has no contig 'chr2', on which reads.bam has reads"));
}

TEST_F(OrdinaryText, RegionsMayBeSavedInAnyWay) {
  ok(R"(printf 'chr1\t500\t9000\nchr2\t1000\t4000\n' >clean.bed
        printf 'browser hide all\ntrack name="a b"\n#note\nchrom\tstart\tend\nchr2 1000 4000\nchr1\t3000\t9000\nchr1\t500\t4000\n' >messy.bed
        plait call -R ref.fa -I reads.bam -L clean.bed -O clean.vcf; grep -v '0[/|]1' expected.vcf >old.vcf
        plait recall --vcf old.vcf -R ref.fa -I reads.bam -L clean.bed -O patched.vcf)");
  EXPECT_EQ(records("clean.vcf"),
            split(ok("bcftools view -T clean.bed expected.vcf -H | cut -f 1,2 | grep -w -f - expected.vcf"), '\n'));
  const std::string compared = comparison("truth.vcf expected.vcf -r ref.fa -f clean.bed");
  Lines ways = ways_to_save();
  ways.insert(ways.end(), {"tr '\\t' ,", "tr '\\t' ';'", std::string("sed '/^chr/y/ /\\t/' | ") + kQuoteCells});
  for (const std::string& way : ways) {
    SCOPED_TRACE(way);
    save(way, "messy.bed", "x.bed");
    ok("call -L x.bed -O a.vcf; plait recall --vcf old.vcf -R ref.fa -I reads.bam -L x.bed -O b.vcf");
    EXPECT_EQ(records("a.vcf"), records("clean.vcf"));
    EXPECT_EQ(records("b.vcf"), records("patched.vcf"));
    EXPECT_EQ(comparison("truth.vcf expected.vcf -r ref.fa -f x.bed"), compared);
  }
}

TEST_F(OrdinaryText, CallsMayBeSavedInAnyWay) {
  const std::string compared = comparison("truth.vcf expected.vcf -r ref.fa");
  const std::string with_sites = "call -L chr2 -O - --model x.vcf --alleles x.vcf | grep -v '^#'";
  const std::string forced = ok("cp expected.vcf x.vcf; " + with_sites);
  Lines ways = ways_to_save();
  ways.emplace_back(kQuoteCells);
  for (const std::string& way : ways) {
    SCOPED_TRACE(way);
    save(way, "expected.vcf", "x.vcf");
    EXPECT_EQ(comparison("truth.vcf x.vcf -r ref.fa"), compared);
    EXPECT_EQ(ok(with_sites), forced);
    ok("plait recall --vcf x.vcf -R ref.fa -I reads.bam -L chr2:1-999 -O a.vcf.gz");
    EXPECT_EQ(split(ok("bgzip -dc a.vcf.gz | grep -v '^#'"), '\n'), records("expected.vcf"));
  }
  expect_refusal("bgzip <expected.vcf | head -c -28 | plait eval truth.vcf - -r ref.fa -o out/e", Fault::kInput,
                 HasSubstr("cut short"));
}

TEST_F(OrdinaryText, TheTableOfStrataMayBeSavedInAnyWay) {
  ok(R"(printf 'chr1\t0\t9000\n' >'one part.bed'; printf 'first\tone part.bed\nall\tconfident.bed\n' >clean.tsv)");
  const std::string compared = comparison("truth.vcf expected.vcf -r ref.fa --stratification clean.tsv");
  EXPECT_THAT(compared, AllOf(HasSubstr(",first,"), HasSubstr(",9000,")));
  Lines ways = ways_to_save();
  ways.insert(ways.end(), {"tr '\\t' ,", "tr '\\t' ' '", "cat <(echo 'Name;File') - | tr '\\t' ';'", kQuoteCells});
  for (const std::string& way : ways) {
    save(way, "clean.tsv", "x.tsv");
    EXPECT_EQ(comparison("truth.vcf expected.vcf -r ref.fa --stratification x.tsv"), compared) << way;
  }
}

TEST_F(OrdinaryText, KnownVariantsWithAStaleIndexAreRefused) {
  ok("grep -v ^chr2 truth.vcf | bgzip >x.vcf.gz; tabix x.vcf.gz; bgzip <truth.vcf >x.vcf.gz");
  expect_refusal("call -O out/a.vcf --dbsnp x.vcf.gz", Fault::kInput,
                 HasSubstr("x.vcf.gz: its index belongs to another file"));
}

TEST_F(OrdinaryText, RegionsFromAPipeAreReadOnce) {
  ok("mkfifo x.bed; true >x.bed & cat reads.bam | timeout 60 plait call -R ref.fa -I - -L x.bed -O a.vcf");
  EXPECT_THAT(records("a.vcf"), testing::IsEmpty());
}

TEST_F(OrdinaryText, ALineWithoutEndIsRefused) {
  expect_refusal("yes | tr -d '\\n' | plait eval truth.vcf - -r ref.fa -o out/e", Fault::kInput,
                 HasSubstr("line 1: the line is longer than 256 MiB"));
  expect_refusal("plait eval truth.vcf /dev/zero -r ref.fa -o out/e", Fault::kInput, HasSubstr("this is not text"));
}

}  // namespace
}  // namespace plait::test
