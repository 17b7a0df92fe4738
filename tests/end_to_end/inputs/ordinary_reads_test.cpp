// Reads in the forms that people have them, and those that cannot be right.

#include <nlohmann/json.hpp>

#include "plait/call.hpp"
#include "tests/support/every_command.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using OrdinaryReads = EveryCommand;

TEST_F(OrdinaryReads, NeedNoReadGroup) {
  edit_reads(R"(/^@RG/ { next } !/^@/ { NF = 11 })");
  expect_clean_results("-R ref.fa -I x.bam --sample-name SAMPLE");
  ok("mv x.bam SAMPLE.bam");
  expect_clean_results("-R ref.fa -I SAMPLE.bam");
  EXPECT_EQ(ok("plait call -R ref.fa -I - -L chr2 -O - <SAMPLE.bam >a.vcf; bcftools query -l a.vcf"), "stdin\n");
}

TEST_F(OrdinaryReads, OfOneSampleAreMergedFromGroupsAndFiles) {
  edit_reads(R"(/^@RG/ { print "@RG\tID:b\tSM:SAMPLE" } !/^@/ && NR % 2 { $12 = "RG:Z:b" })");
  expect_clean_results("-R ref.fa -I x.bam");
  ok("samtools view -d RG:b -b -o b.bam -U a.bam x.bam; samtools index a.bam");
  expect_clean_results("-R ref.fa -I a.bam -I b.bam");
}

TEST_F(OrdinaryReads, MayBeNamedByAList) {
  ok("samtools view -b --write-index -o 'one, of two.bam' reads.bam chr1; samtools view -b --write-index -o two.bam "
     "reads.bam chr2");
  folder.write("bams.list", "one, of two.bam\n" + folder / "two.bam");
  expect_clean_results("-R ref.fa -I bams.list");
  ok("plait HaplotypeCaller -R ref.fa -I bams.list -O a.vcf");
  EXPECT_EQ(records("a.vcf"), records("expected.vcf"));
  folder.write("saved", "Path,,\r\n# both lanes\r\n\r\n\"one, of two.bam\",,\r\n two.bam \t\r\n,,\r\n");
  ok("iconv -t UTF-16 saved >bams.list.txt; plait call -R ref.fa -I bams.list.txt -O b.vcf");
  EXPECT_EQ(records("b.vcf"), records("expected.vcf"));

  CallRequest request;
  request.reference = folder / "ref.fa";
  request.reads = {folder.write("whole.list", folder / "one, of two.bam" + "\n" + folder / "two.bam")};
  request.options = {{"device", "cpu"}};
  Lines lines;
  call_regions(request, [&](const CallRecord& record) { lines.push_back(record.line); });
  EXPECT_EQ(lines, records("expected.vcf"));
}

TEST_F(OrdinaryReads, InAListMustBeThereAndAreNotOverwritten) {
  folder.write("bams.list", "reads.bam\nlost.bam\n");
  expect_all_refuse("-R ref.fa -I bams.list", HasSubstr("bams.list, line 2: there is no file 'lost.bam'"));
  folder.write("bams.list", "# none\n");
  expect_all_refuse("-R ref.fa -I bams.list", HasSubstr("bams.list: this list names no file"));
  folder.write("bams.list", "reads.bam\n");
  for (const std::string taken : {"bams.list", "reads.bam"}) {
    expect_refusal("plait call -R ref.fa -I bams.list -O out/a.vcf --stats " + taken, Fault::kUsage,
                   HasSubstr("already reads or writes"));
  }
}

TEST_F(OrdinaryReads, HaveAnySpellingOfTheirAlignment) {
  edit_reads(R"(!/^@/ && NR % 3 == 0 { $6 = "5H" $6 "7H" } !/^@/ && NR % 3 == 1 && $6 == "150M" { $6 = "60M2P90M" }
                !/^@/ && NR % 3 == 2 { sub(/^150M$/, "20=1X129=", $6) })");
  expect_clean_results("-R ref.fa -I x.bam");
  ok("samtools calmd -e -b reads.bam ref.fa >x.bam; samtools index x.bam");
  expect_clean_results("-R ref.fa -I x.bam");
}

TEST_F(OrdinaryReads, ThatStartWithAnInsertionAreAsIfClipped) {
  const auto calls_with = [&](const std::string& start) {
    edit_reads(R"($6 == "150M" && NR % 2 { $6 = "4)" + start +
               R"(146M"; $4 += 4 } !/^@/ { print | "sort -k3,3 -k4,4n"; next } { print; fflush(); next })");
    ok("plait call -R ref.fa -I x.bam -O a.vcf");
    return records("a.vcf");
  };
  const Lines clipped = calls_with("S");
  EXPECT_EQ(passing(clipped), passing(records("expected.vcf")));
  EXPECT_EQ(calls_with("I"), clipped);
}

TEST_F(OrdinaryReads, ThatCannotBeUsedAreCountedAndNamed) {
  const int all = std::stoi(ok("samtools view -c reads.bam"));
  for (const auto& [reason, change] :
       {std::pair("no_qualities", R"($11 = "*")"),
        {"no_sequence", R"($10 = $11 = "*")"},
        {"spliced", R"($6 = "70M90N80M")"},
        {"too_long", R"($6 = "150M450S"; $10 = $10 $10 $10 $10; $11 = $11 $11 $11 $11)"}}) {
    edit_reads(std::string("!/^@/ && ++n % 10 { ") + change + " }");
    for (const std::string& command : commands_on_reads()) {
      const Outcome outcome = run("plait " + command + " -R ref.fa -I x.bam");
      EXPECT_EQ(outcome.status, 0);
      EXPECT_THAT(outcome.err, testing::ContainsRegex(std::string("warning: most reads were dropped: .* as ") + reason))
          << command;
    }
    ok("plait call -R ref.fa -I x.bam -O a.vcf --stats a.json");
    EXPECT_EQ(nlohmann::json::parse(read_file(folder / "a.json"))["reads"]["dropped"][reason], all - (all / 10));
  }
}

TEST_F(OrdinaryReads, HaveAnyIndexOrNone) {
  ok("mkdir in; cp reads.bam in/x.bam");
  expect_clean_results("-R ref.fa -I in/x.bam");
  EXPECT_EQ(ok("ls -A in"), "x.bam\n");
  for (const std::string make : {"cp reads.bam.bai in/x.bai", "samtools index -c in/x.bam"}) {
    ok("rm -f in/*i; " + make);
    expect_clean_results("-R ref.fa -I in/x.bam");
    EXPECT_THAT(log_of("plait call -R ref.fa -I in/x.bam -O a.vcf -L chr2"), Not(HasSubstr("no index")));
  }
  ok("(samtools view -h reads.bam chr2; samtools view reads.bam chr1) | samtools view -b -o x.bam; samtools index "
     "x.bam");
  expect_clean_results("-R ref.fa -I x.bam");
  ok("rm in/*i");
  expect_clean_results("-R ref.fa -I 'in/x.bam##idx##reads.bam.bai'");
}

TEST_F(OrdinaryReads, ComeThroughPipesAndAsText) {
  expect_clean_results("-R ref.fa -I -", "cat reads.bam | ");
  expect_clean_results("-R ref.fa -I /dev/stdin", "samtools view -h reads.bam | ");
  expect_clean_results("-R ref.fa -I <(samtools view -C -T ref.fa reads.bam)");
  ok("samtools view -h reads.bam | gzip >x.sam.gz");
  expect_clean_results("-R ref.fa -I x.sam.gz");
}

TEST_F(OrdinaryReads, LieOnAContigOver512Mb) {
  // The file is sparse: only the end of the contig is read.
  ok(R"(shift=600000000
        samtools faidx -n 100000 ref.fa chr2 | tail -1 >bases
        printf '>big\n' >big.fa; truncate -s $((5 + shift - 100000)) big.fa; head -c 100000 /dev/zero | tr '\0' N >>big.fa; cat bases >>big.fa
        printf 'big\t%d\t5\t%d\t%d\n' $((shift + 8000)) $((shift + 8000)) $((shift + 8001)) >big.fa.fai
        (printf '@SQ\tSN:big\tLN:%d\n@RG\tID:SAMPLE\tSM:SAMPLE\n' $((shift + 8000))
         samtools view reads.bam chr2 | awk -v OFS='\t' -v by=$shift '{ $3 = "big"; $4 += by; $8 += by } 1') | samtools view -b -o big.bam
        plait call -R big.fa -I big.bam -O out/a.vcf.gz --bam-output out/a.bam
        plait recall --vcf out/a.vcf.gz -R big.fa -I big.bam -L big:600001000-600003000 -O out/a.vcf.gz)");
  EXPECT_THAT(outputs(), ElementsAre("a.bam", "a.bam.csi", "a.vcf.gz", "a.vcf.gz.csi"));
  const std::string query = "bcftools query -f '%POS %REF %ALT %FILTER\\n' ";
  EXPECT_EQ(ok(query + "-r big:600000000- out/a.vcf.gz | awk '{ $1 -= 600000000 } 1'"),
            ok(query + "-t chr2 expected.vcf"));
  EXPECT_THAT(ok("plait explain -R big.fa -I big.bam big:$(bcftools query -f '%POS\\n' out/a.vcf.gz | sed -n 1p)"),
              HasSubstr("PASS"));
  ok("plait eval out/a.vcf.gz out/a.vcf.gz -r big.fa -o e --min-f1 1; test -s e.vcf.gz.csi");
}

TEST_F(OrdinaryReads, InCramAreDecodedWithTheGivenFastaOnly) {
  ok("cp ref.fa first.fa; samtools view -C -T first.fa -o x.cram reads.bam; tr ACGT acgt <ref.fa | bgzip >other.fa.gz");
  expect_clean_results("-R other.fa.gz -I x.cram");
  ok("samtools index x.cram");
  expect_clean_results("-R other.fa.gz -I x.cram");
  ok("sed '20y/ACGT/CGTA/' ref.fa >wrong.fa");
  expect_all_refuse("-R wrong.fa -I x.cram", HasSubstr("Check that the reference is the one it was compressed with"));

  // Both contigs are in one slice. The header and the cache lead to the one that part.fa lacks.
  ok("samtools view -C -T first.fa -O cram,multi_seq_per_slice=1,seqs_per_slice=100000,bases_per_slice=9000000 "
     "--write-index -o y.cram reads.bam\n"
     "samtools faidx ref.fa chr1 >part.fa; mkdir cache; samtools faidx ref.fa chr2 | tail -n +2 | tr -d '\\n' >chr2\n"
     "mv chr2 cache/$(md5sum <chr2 | cut -c -32)");
  const std::string with_part = "REF_PATH=$PWD/cache REF_CACHE=$PWD/cache/%s plait call -R part.fa ";
  expect_refusal(with_part + "-I y.cram -O out/a.vcf", Fault::kInput, HasSubstr("part.fa: it has no contig 'chr2'"));
  ok(with_part + "-I y.cram -L chr1 -O a.vcf; " + with_part + "-I reads.bam -L chr1 -O b.vcf");
  EXPECT_EQ(records("a.vcf"), records("b.vcf"));
}

TEST_F(OrdinaryReads, LieAmongManyScaffoldsWithOddNames) {
  ok(R"(rename() { sed 's/chr2/HLA-A*01:01:01:02N/g'; }
        (rename <ref.fa; seq 150000 | sed 's/.*/>s&\nACGTTGCAAC/') >many.fa
        (samtools view -H reads.bam | rename; seq 150000 | sed 's/.*/@SQ\tSN:s&\tLN:10/') >header
        samtools reheader header reads.bam >many.bam; samtools index many.bam
        plait call -R many.fa -I many.bam -O a.vcf.gz --stats a.json
        plait recall --vcf a.vcf.gz -R many.fa -I many.bam -L 'HLA-A*01:01:01:02N:100-5000' -O b.vcf.gz
        rename <expected.vcf >renamed.vcf; plait eval renamed.vcf b.vcf.gz -r many.fa -o e --min-f1 1)");
  EXPECT_EQ(records("a.vcf.gz"), records("renamed.vcf"));
  EXPECT_EQ(records("b.vcf.gz"), records("renamed.vcf"));
  EXPECT_LT(nlohmann::json::parse(read_file(folder / "a.json"))["tiles"], 10);
  const Record last(records("renamed.vcf").back());
  EXPECT_THAT(ok("plait explain -R many.fa -I many.bam '" + last.column(0) + ":" + last.column(1) + "'"),
              HasSubstr("PASS"));
}

TEST_F(OrdinaryReads, WithAnotherFilesIndexAreRefused) {
  const auto refuse = [&](const std::string& make, const std::string& name, const std::string& finding) {
    ok("rm -f x.* y.*; " + make);
    expect_all_refuse("-R ref.fa -I " + name,
                      AllOf(HasSubstr(name + ": the index " + name), HasSubstr("belongs to another file"),
                            HasSubstr(finding), HasSubstr("samtools index")));
  };
  refuse("samtools view -b -s 1.9 -o x.bam reads.bam; cp reads.bam.bai x.bam.bai", "x.bam", "");
  refuse(
      "samtools view -b --no-PG -o y.bam reads.bam chr1; samtools index y.bam; samtools view -b --no-PG -o x.bam "
      "reads.bam\n"
      "mv y.bam.bai x.bam.bai",
      "x.bam", "its last read ends near byte");
  refuse(R"(samtools view -b --no-PG -o y.bam reads.bam; samtools index y.bam; mv y.bam.bai x.bam.bai
            samtools view -b --no-PG -o x.bam reads.bam chr1)",
         "x.bam", "its last read ends near byte");
  refuse(
      "samtools view -H reads.bam | samtools view -b -o y.bam; samtools index y.bam; cp reads.bam x.bam; mv y.bam.bai "
      "x.bam.bai",
      "x.bam", "it lacks the file's first read, at chr1:");
  refuse(
      "samtools view -H reads.bam | grep -v chr2 | samtools view -b -o y.bam; samtools index y.bam; cp reads.bam "
      "x.bam\n"
      "mv y.bam.bai x.bam.bai",
      "x.bam", "it has 1 contigs, and the file 2");
  refuse(
      "samtools view -C -T ref.fa --write-index -o x.cram reads.bam; samtools view -C -T ref.fa -s 1.9 -o x.cram "
      "reads.bam",
      "x.cram", "and the file has none there");
  refuse(
      "samtools view --no-PG -C -T ref.fa --write-index -o x.cram reads.bam chr1; samtools view --no-PG -C -T ref.fa "
      "-o x.cram reads.bam",
      "x.cram", "and the file has more");
}

TEST_F(OrdinaryReads, ThatAreDamagedOrUnsortedAreRefused) {
  const auto refuse = [&](const std::string& make, const std::string& message) {
    ok("rm -rf x.*; " + make);
    expect_all_refuse("-R ref.fa -I x.bam", HasSubstr("x.bam: " + message));
  };
  const std::string index = "; cp reads.bam.bai x.bam.bai";
  const std::string damage = "cp reads.bam x.bam; printf XXXX | dd of=x.bam bs=1 seek=3000 conv=notrunc";
  refuse("true", "No such file");
  refuse("mkdir x.bam", "this is a folder");
  refuse("cp ref.fa x.bam", "this is not a BAM or CRAM file");
  refuse("touch x.bam", "this is not a BAM or CRAM file");
  refuse("head -c 90000 reads.bam >x.bam" + index, "the file is cut short");
  refuse("head -c -28 reads.bam >x.bam" + index, "the file is cut short");
  refuse(damage + index, "the reads in chr1:");
  refuse(damage, "it cannot be indexed, and was read no further than its header");
  refuse("gzip -dc <reads.bam >x.bam", "it is not compressed with BGZF");
  refuse("samtools sort -n -o x.bam reads.bam", "its reads are out of order: one at chr");
  refuse(
      "(samtools view -h reads.bam chr1:16000; samtools view reads.bam chr1:1-9000) | samtools view -C -T ref.fa -o "
      "x.bam -O cram",
      "its reads are out of order: one at chr1:");
  refuse("cp reads.bam x.bam; echo text >x.bam.bai", "it has no readable index at x.bam.bai");
  expect_all_refuse("-R ref.fa -I -", HasSubstr("-: the file is cut short"), "head -c 200000 reads.bam | ");
  expect_all_refuse("-R ref.fa -I -", HasSubstr("-, record "), "samtools view -h reads.bam | head -c 200000 | ");
}

}  // namespace
}  // namespace plait::test
