// What makes the page of `plait eval` a validation record.

#include <nlohmann/json.hpp>

#include "tests/support/comparing.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class EvalReport : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    //                          1        10        20        30        40        50
    folder.write("c.fa", ">c\nGATCGTACGCAAAAAAAAGTCGATCACACACACACATGGCTTAGCATCGG\n");
  }

  [[nodiscard]] std::string page() const { return read_file(folder / "out/a.html"); }

  /// The page's rows of missed variants as "reason|record|QUAL|GQ|depth". The query's records are
  /// "POS REF ALT QUAL FILTER INFO FORMAT SAMPLE", and come through a pipe.
  [[nodiscard]] Lines misses(const Lines& truth, const Lines& query, const std::string& options = "") const {
    folder.write("t.vcf", vcf_of(truth));
    std::string text = vcf_of({});
    for (std::string record : query) {
      record.insert(record.find(' '), " .");
      std::ranges::replace(record, ' ', '\t');
      text += "c\t" + record + "\n";
    }
    folder.write("q.vcf", text);
    ok("cat q.vcf | timeout 300 plait eval t.vcf - -r c.fa -o out/a " + options);
    return split(ok(R"(sed -n '/Missed variants/,/<\/table>/p' out/a.html | grep '^<tr>' |
                       sed 's/<\/td><td[^>]*>/|/g; s/<[^>]*>//g; s/&#62;/>/g' | cut -d'|' -f6-)"),
                 '\n');
  }

  /// TRUTH.TP, TRUTH.FN, QUERY.FP and QUERY.UNK of a row of the extended table.
  [[nodiscard]] std::string cells(const std::string& start) const {
    const Lines titles = split(ok("head -n 1 out/a.extended.csv"), ',');
    const Lines row = split(ok("grep -F '" + start + "' out/a.extended.csv"), ',');
    std::string text;
    for (const char* title : {"TRUTH.TP", "TRUTH.FN", "QUERY.FP", "QUERY.UNK"})
      text += (text.empty() ? "" : " ") + row.at(std::ranges::find(titles, title) - titles.begin());
    return text;
  }

  std::string command = "plait eval -r ref.fa -f confident.bed -o out/a truth.vcf ";
};

TEST_F(EvalReport, StatesTheVerdictThatTheStatusGives) {
  ok("awk '/^#/ || NR % 10' expected.vcf >q.vcf; " + command + "q.vcf");
  EXPECT_THAT(page(), AllOf(HasSubstr("No verdict"), Not(HasSubstr("Passed."))));
  ok(command + "q.vcf --min-f1 0.5");
  EXPECT_THAT(page(), ContainsRegex("Passed.</b> The SNP F1 is 0.9[0-9]+, which meets the required 0.5. The INDEL"));
  EXPECT_EQ(run(command + "q.vcf --min-f1 0.5,0.999").status, static_cast<int>(Fault::kInaccurate));
  EXPECT_THAT(page(), ContainsRegex("Failed.</b> .* The INDEL F1 is 0.[0-9]+, under the required 0.999"));

  folder.write("t.vcf", vcf_of({"3 T A 0/1"}));
  EXPECT_EQ(run("plait eval t.vcf t.vcf -r c.fa -o out/a --min-f1 1").status, static_cast<int>(Fault::kInaccurate));
  EXPECT_THAT(page(), AllOf(HasSubstr("Failed."), HasSubstr("There is no confident INDEL")));
  ok("plait eval t.vcf t.vcf -r c.fa -o out/a --min-f1 1,0");
  EXPECT_THAT(page(), HasSubstr("Passed."));
}

TEST_F(EvalReport, HasTheDateVersionsAndChecksums) {
  const std::string before = ok("date -u +%FT%TZ | tr -d '\\n'");
  ok(R"(sed '1a ##GATKCommandLine=<ID=HaplotypeCaller,CommandLine="a,b",Version="4.6">\n##source=<i>x 2' expected.vcf |
          bgzip >q.vcf.gz
        head -n 1 confident.bed >s.bed; for _ in {1..9999}; do echo '# longer than one buffer of 256 KiB'; done >>s.bed
        TZ=XXX-14 )" +
     command + "q.vcf.gz --stratification-region s:s.bed");
  const auto info = nlohmann::json::parse(read_file(folder / "out/a.runinfo.json"));
  const std::string date = info["timestamp"];
  EXPECT_LE(before, date);
  EXPECT_LE(date, ok("date -u +%FT%TZ"));
  const Lines version = split(ok("plait --version | sed 's/commit:/(commit/'"), '\n');
  EXPECT_THAT(page(), AllOf(HasSubstr(date), HasSubstr(version.at(0) + " " + version.at(1) + "), with htslib 1."),
                            HasSubstr("GATK HaplotypeCaller 4.6; &#60;i&#62;x 2; plait 0.")));
  int index = 0;
  for (const std::string file : {"truth.vcf", "q.vcf.gz", "ref.fa", "confident.bed", "s.bed"}) {
    const std::string md5 = ok("md5sum " + file).substr(0, 32);
    EXPECT_THAT(page(), ContainsRegex(std::string(md5).append("</code></td><td[^>]*>").append(file)));
    EXPECT_EQ(info["inputs"][index++]["md5"], md5);
  }
  ok(command + "<(cat expected.vcf)");
  EXPECT_THAT(page(), ContainsRegex("query</td><td[^>]*>none for a pipe"));
}

TEST_F(EvalReport, NamesTheFilterOfAMissedVariant) {
  const Lines truth = {"3 T A 1/1", "7 A C,G 1/2", "44 G A 0/1"};
  const Lines query = {"3 T A 2 ForeignReads . GT:GQ 0/1:4", "7 A C 50 PASS . GT:GQ 0/1:40",
                       "7 A G 1 LowFraction . GT:GQ 0/1:3", "44 GC AC 0 RefCall . GT:GQ:DP 0/0:9:31"};
  for (const char* options : {"", "--pass-only", "--pass-only --threads 1"}) {
    EXPECT_THAT(misses(truth, query, options),
                ElementsAre("filtered: ForeignReads|3 T>A 0/1|2|4|-", "filtered: LowFraction|7 A>G 0/1|1|3|-",
                            "filtered: RefCall|44 GC>AC 0/0|0|9|31"))
        << options;
  }
  EXPECT_THAT(misses({"10 CA C 0/1"}, {"17 AA A 3 Slippage . GT 0/1"}),
              ElementsAre("filtered: Slippage|17 AA>A 0/1|3|-|-"));
  EXPECT_THAT(misses({"3 T A 0/1"}, {"3 T A 3 <b> . GT 0/1"}), ElementsAre(HasSubstr("filtered: &#60;b>")));
}

TEST_F(EvalReport, TellsAWrongGenotypeFromAnotherAllele) {
  const Lines truth = {"3 T A 1/1", "10 CA C 0/1", "40 C T 0/1", "44 G A 0/1", "49 G C 0/1"};
  const Lines query = {"3 T A 50 PASS . GT:GQ 0/1:12", "3 T G 1 SharedError . GT:GQ 0/1:1", "17 AA A 60 . . GT 1/1",
                       "40 C G 2 SharedError . GT 0/1", "44 G T 70 PASS . GT 0/1"};
  for (const char* options : {"", "--pass-only"}) {
    EXPECT_THAT(misses(truth, query, options),
                ElementsAre("wrong genotype|3 T>A 0/1|50|12|-", "wrong genotype|17 AA>A 1/1|60|-|-",
                            "another allele, filtered: SharedError|40 C>G 0/1|2|-|-",
                            "another allele|44 G>T 0/1|70|-|-", "no record, a false call nearby||-|-|-"))
        << options;
  }
  EXPECT_THAT(page(), HasSubstr("By reason: wrong genotype 2, another allele 2, no record 1."));
}

TEST_F(EvalReport, GivesTheDepthAndGqOfAGvcfAtAMissedVariant) {
  const Lines truth = {"3 T A 0/1", "19 GTCG G 0/1", "40 C T 0/1", "44 G A 0/1", "49 G C 0/1"};
  const Lines query = {"1 G <NON_REF> . . END=20 GT:DP:GQ:MIN_DP 0/0:30:60:25",
                       "21 C <NON_REF> . . END=30 GT:DP:GQ:MIN_DP 0/0:4:6:2", "31 C <*> . . END=40 GT:DP:GQ ./.:0:0",
                       "44 G A,<NON_REF> 0 . DP=17 GT:GQ 0/0:8", "45 C <NON_REF> . . END=48 GT:DP:GQ 0/0:9:9"};
  for (const char* options : {"--threads 1", "--threads 4"}) {
    EXPECT_THAT(misses(truth, query, options),
                ElementsAre("called reference|block 1-20 0/0|-|60|25", "called reference|block 21-30 0/0|-|6|2",
                            "no genotype|block 31-40 ./.|-|0|0", "called reference|44 G>A,&#60;NON_REF> 0/0|0|8|17",
                            "no record||-|-|-"));
  }
}

TEST_F(EvalReport, FindsTheBlocksOfPlaitsOwnGvcfOnEachContig) {
  ok("samtools view -b -s 1.1 --write-index -o few.bam reads.bam\n"
     "plait call -R ref.fa -I few.bam --gvcf q.g.vcf --device cpu; " +
     command + "q.g.vcf");
  EXPECT_THAT(page(), Not(HasSubstr("no record")));
  for (const std::string contig : {"chr1", "chr2"})
    EXPECT_THAT(ok("grep '>" + contig + ":' out/a.html"), ContainsRegex(">block [0-9]+-[0-9]+ 0/0<"));
}

TEST_F(EvalReport, CountsCallsWithinAndOnTheEdgeOfTheConfidentRegions) {
  folder.write("c.bed", "c\t1\t14\nc\t38\t45\n");
  // A SNP inside, a deletion that the query spells outside, a SNP outside, and a deletion that reaches out.
  folder.write("t.vcf", vcf_of({"3 T A 0/1", "10 CA C 0/1", "22 G C 0/1", "43 AGCAT A 1/1"}));
  // Also a false deletion inside, and an insertion with one side outside.
  folder.write("q.vcf", vcf_of({"3 T A 0/1", "5 GT G 0/1", "17 AA A 0/1", "22 G C 0/1", "38 G GT 0/1"}));
  ok("plait eval t.vcf q.vcf -r c.fa -f c.bed -o out/a");
  EXPECT_EQ(cells("SNP,*,TS_contained,PASS"), "1 0 0 0");
  EXPECT_EQ(cells("SNP,*,TS_boundary,PASS"), "0 0 0 0");
  EXPECT_EQ(cells("INDEL,*,TS_contained,PASS"), "0 0 1 0");
  EXPECT_EQ(cells("INDEL,*,TS_boundary,PASS"), "1 1 0 1");
  EXPECT_EQ(cells("INDEL,*,*,PASS"), "1 1 1 1");
  EXPECT_THAT(page(), AllOf(HasSubstr("TS_boundary"), HasSubstr("TS_contained")));
}

}  // namespace
}  // namespace plait::test
