// `plait eval` as users run it.

#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kEval = "plait eval -r ref.fa -f confident.bed -o out/a ";

class EvalCommand : public InSample {
 protected:
  /// `prepare` writes q.vcf.
  [[nodiscard]] Outcome evaluate(const std::string& prepare, const std::string& options = "") const {
    return run(prepare + "\n" + kEval + options + " truth.vcf q.vcf");
  }

  [[nodiscard]] std::string summary_of(const std::string& prepare, const std::string& options = "") const {
    const Outcome outcome = evaluate(prepare, options);
    EXPECT_EQ(outcome.status, 0) << prepare << outcome.err;
    return read_file(folder / "out/a.summary.csv");
  }

  void refuse(const std::string& prepare, const std::string& options, Fault fault, const std::string& message) const {
    expect_refusal(prepare + "\n" + kEval + options + " truth.vcf q.vcf", fault, HasSubstr(message));
  }

  std::string copy = "cp expected.vcf q.vcf";
  std::string flawed = R"(awk '/^#/ || NR % 10' expected.vcf | awk 'NR % 20 == 0 { sub("1/1", "0/1") } 1' >q.vcf)";
};

TEST_F(EvalCommand, WritesHappysFilesAndPrintsATable) {
  const Outcome outcome = evaluate(copy);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("SNP +PASS( +[0-9]+){7}( +1.00000){3}"), testing::EndsWith("out/a.html\n")));
  EXPECT_THAT(
      outputs(),
      ElementsAre("a.extended.csv", "a.html", "a.metrics.json.gz", "a.roc.Locations.INDEL.PASS.csv.gz",
                  "a.roc.Locations.INDEL.csv.gz", "a.roc.Locations.SNP.PASS.csv.gz", "a.roc.Locations.SNP.csv.gz",
                  "a.roc.all.csv.gz", "a.runinfo.json", "a.summary.csv", "a.vcf.gz", "a.vcf.gz.tbi"));
  EXPECT_EQ(ok("cut -d, -f1-3 out/a.summary.csv | sed 's/,[0-9]*$//'"),
            "Type,Filter,TRUTH.TOTAL\nINDEL,ALL\nINDEL,PASS\nSNP,ALL\nSNP,PASS\n");
  const auto metrics = nlohmann::json::parse(ok("gzip -dc out/a.metrics.json.gz"));
  EXPECT_EQ(metrics["metrics"][0]["data"][1]["values"][1], "PASS");
  EXPECT_GT(metrics["phasing"]["pairs"], 0);
  EXPECT_EQ(metrics["phasing"]["switches"], 0);
  const Outcome read = succeed("bcftools view -Ou out/a.vcf.gz | bcftools query -f '[%SAMPLE:%BD ]\\n' | sort -u");
  EXPECT_EQ(read.out + read.err, "TRUTH:TP QUERY:TP \n");
}

TEST_F(EvalCommand, MultiQcReadsTheSummary) {
  if (shell("command -v multiqc").status != 0) GTEST_SKIP() << "multiqc is not installed";
  const Lines snps = split(split(summary_of(flawed), '\n').at(4), ',');
  const Outcome outcome = run("multiqc -q -m happy --cl-config 'no_version_check: true' -o mqc out");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto row =
      nlohmann::json::parse(read_file(folder / "mqc/multiqc_data/multiqc_happy_snp_data.json"))["a_SNP_PASS"];
  EXPECT_NE(snps.at(10), "1.000000");
  EXPECT_EQ(row["TRUTH.FN_snp"], snps.at(4));
  EXPECT_EQ(row["METRIC.Recall_snp"], snps.at(10));
  EXPECT_EQ(row["METRIC.Precision_snp"], snps.at(11));
}

TEST_F(EvalCommand, GivesOneResultForEveryFormOfAFile) {
  const std::string expected = summary_of(flawed + "; cp q.vcf base.vcf");
  for (const char* form :
       {"gzip <base.vcf", "bgzip <base.vcf", "bcftools view -Ob base.vcf", "sed 's/$/\\r/' base.vcf; echo",
        "grep '^#' base.vcf; grep ^chr2 base.vcf; grep ^chr1 base.vcf", "grep -v '^##' base.vcf",
        "sed 's/AC=/;;=,AC=x/; s/:PL/:PL:XX/; s/,0$/,,junk/' base.vcf"}) {
    EXPECT_EQ(summary_of("(" + std::string(form) + ") >q.vcf"), expected) << form;
  }
  EXPECT_EQ(summary_of("cp base.vcf q.vcf", "--threads 7 -l chr1:1-32,000,chr2"), expected);
  EXPECT_EQ(summary_of("awk -v OFS='\\t' '/^#C/ { $10 = \"A\\tB\" } !/^#/ { $10 = \"0/0\\t\" $10 } 1' base.vcf >q.vcf",
                       "--sample B"),
            expected);
  EXPECT_EQ(ok(kEval + std::string("truth.vcf <(cat base.vcf) >/dev/null; cat out/a.summary.csv")), expected);
}

TEST_F(EvalCommand, GatesOnF1AndStillWritesTheReport) {
  EXPECT_EQ(evaluate(copy, "--min-f1 1").status, 0);
  EXPECT_EQ(evaluate(flawed, "--min-f1 0.5").status, 0);
  EXPECT_THAT(evaluate(flawed, "--min-f1 0.999,0.5").err, HasSubstr("the SNP F1"));
  const Outcome outcome = evaluate("rm out/*", "--min-f1 0.5,0.999");
  EXPECT_EQ(outcome.status, static_cast<int>(Fault::kInaccurate));
  EXPECT_THAT(outcome.err, HasSubstr("the INDEL F1"));
  EXPECT_THAT(outputs(), testing::Contains("a.html"));
  EXPECT_EQ(evaluate("grep '^#' expected.vcf >q.vcf", "--min-f1 0.1").status, static_cast<int>(Fault::kInaccurate));
}

TEST_F(EvalCommand, RefusesBadCalls) {
  const auto bad = [&](const std::string& make, const std::string& message) {
    refuse("(" + make + ") >q.vcf", "", Fault::kInput, message);
  };
  bad("sed s/^chr// expected.vcf", "the reference has no contig '1'; its first is 'chr1'");
  bad("awk -v OFS='\\t' '!/^#/ { ++$2 } 1' expected.vcf", "q.vcf: REF at chr");
  bad("grep '^#' expected.vcf; grep -v '^#' expected.vcf | tac", "comes after");
  bad("cat expected.vcf; grep -m1 ^chr1 expected.vcf", "the records of chr1 do not stand together");
  bad("sed 's#\t1/1#\t1/7#' expected.vcf", "GT has '7', which is none of the record's alleles");
  bad("sed 's#\t1/1#\t1/1/1#' expected.vcf", "more than two alleles");
  bad("sed 's/^chr2\t/&99/' expected.vcf", "the record lies outside chr2");
  bad("head -c -100 expected.vcf; echo", "nothing in column 10");
  bad("head -c -100 expected.vcf", "the file is cut short within this line");
  bad("sed '$s/:[^\t]*$//' expected.vcf | head -c -3", "the file is cut short within this line");
  bad("bgzip <expected.vcf | head -c -40", "cut short");
  bad("gzip <expected.vcf | head -c -400", "cut short");
  bad("cut -f1-8 expected.vcf", "it has no sample");
  bad("cat ref.fa", "q.vcf, line 1: this is not VCF");
  bad("true", "this is not VCF");
  bad("sed -i /^chr2/d truth.vcf; grep -v ^chr1 expected.vcf", "no contig in common with truth.vcf");
}

TEST_F(EvalCommand, RefusesBadOptionsAndRegions) {
  refuse(copy, "--sample NA1", Fault::kUsage, "q.vcf: it has no sample 'NA1'. Give --sample one of: SAMPLE.");
  refuse(copy, "--truth-sample NA1", Fault::kUsage, "truth.vcf: it has no sample 'NA1'");
  refuse(copy, "--roc VQSLOD", Fault::kUsage, "no record has a number in VQSLOD");
  refuse(copy, "-l 1", Fault::kUsage, "the reference has no contig '1'");
  refuse(copy, "--min-f1 99", Fault::kUsage, "--min-f1");
  refuse(copy, "-T ''", Fault::kUsage, "it is empty");
  refuse("sed s/chr// confident.bed >t.bed", "-T t.bed", Fault::kInput,
         "t.bed, line 1: the reference has no contig '1'");
  refuse(R"(printf 'chrY\t1\t9\n' >t.bed)", "-T t.bed", Fault::kInput,
         "no base is both confident and in the chosen regions");
  refuse("printf 'x\\tnone.bed\\n' >s.tsv", "--stratification s.tsv", Fault::kInput,
         "s.tsv, line 1: there is no file none.bed");
  refuse("printf 'x,,t.bed\\n' >s.tsv", "--stratification s.tsv", Fault::kInput, "the line names no file");
  refuse(R"(printf 'x\tt.bed\nx\tt.bed\n' >s.tsv)", "--stratification s.tsv", Fault::kInput,
         "line 2: there is already a stratum 'x'");
  refuse("sed -i '/^#C/s/$/\\tB/' q.vcf", "", Fault::kUsage,
         "it has several samples. Give --sample one of: SAMPLE, B.");
  expect_refusal("bgzip <expected.vcf >q.vcf.gz; plait eval truth.vcf q.vcf.gz -r ref.fa -o ./q", Fault::kUsage,
                 HasSubstr("already reads or writes"));
  expect_refusal("plait eval truth.vcf q.vcf.gz -r ref.fa -o none/a", Fault::kResource,
                 HasSubstr("it cannot be written"));
}

TEST_F(EvalCommand, NamesFromFilesStayText) {
  folder.write("s.tsv", "=cmd(\"x\"),<img src=x>\xff\tconfident.bed\n");
  const Outcome outcome = evaluate(flawed + "; sed -i '/^#C/s/SAMPLE/<script>x/; s/\tPASS\t/\t<b a=\"1\">\t/' q.vcf",
                                   "--stratification s.tsv");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read_file(folder / "out/a.html"),
              AllOf(Not(HasSubstr("<img")), Not(HasSubstr("<script>x")), HasSubstr("&#60;img src=x&#62;"),
                    HasSubstr("Accuracy of &#60;script&#62;x"), Not(HasSubstr("http:")), Not(HasSubstr("https:"))));
  EXPECT_THAT(read_file(folder / "out/a.extended.csv"), HasSubstr(",\"'=cmd(\"\"x\"\"),<img src=x>\xff\","));
  EXPECT_EQ(nlohmann::json::parse(read_file(folder / "out/a.runinfo.json"))["final_args"]["query_sample"], "<script>x");
  EXPECT_EQ(log_of("bcftools view -Ou out/a.vcf.gz >/dev/null"), "");
}

}  // namespace
}  // namespace plait::test
