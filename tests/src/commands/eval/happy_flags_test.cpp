// `plait eval` with the command lines that people write for hap.py.

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class HappyFlags : public InSample {
 protected:
  void SetUp() override {
    InSample::SetUp();
    if (!IsSkipped()) ok("awk '/^#/ || NR % 10' expected.vcf >q.vcf");
  }

  /// The flags stand before the two files, so one that took a word too many would fail.
  static std::string with(const std::string& flags, const std::string& files = "truth.vcf q.vcf") {
    return "plait eval -r ref.fa -f confident.bed -o out/a " + flags + " " + files;
  }

  [[nodiscard]] std::string counts() const { return read_file(folder / "out/a.extended.csv"); }
};

TEST_F(HappyFlags, ThatChangeNothingGetARemark) {
  ok(with(""));
  const std::string expected = counts();
  for (const std::string flag :
       {"--engine vcfeval", "--engine=xcmp", "-V", "--write-vcf", "-X", "--preprocess-truth", "--gender male",
        "--gender=none", "--no-decompose", "-D", "--leftshift", "--no-fixchr", "--engine-vcfeval-template ref.sdf",
        "--scratch-prefix tmp", "--force-interactive", "--verbose"}) {
    const Outcome outcome = run("rm out/*; " + with(flag));
    ASSERT_EQ(outcome.status, 0) << flag << outcome.err;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(flag.substr(0, flag.find_first_of(" ="))), HasSubstr("has no effect: ")));
    EXPECT_EQ(counts(), expected) << flag;
  }
}

TEST_F(HappyFlags, ThatAskForAnotherResultAreRefusedByName) {
  for (const std::string flag : {"--decompose", "--usefiltered-truth", "--filters-only LowQual", "--unhappy", "-w 10",
                                 "--roc-filter LowQual", "--somatic", "--bcf", "--adjust-conf-regions"}) {
    expect_refusal(with(flag), Fault::kUsage,
                   AllOf(HasSubstr(flag.substr(0, flag.find(' '))), HasSubstr("does not support this option")));
  }
  expect_refusal(with("--engine scmp-distance"), Fault::kUsage, HasSubstr("--engine scmp-distance: plait has no such"));
  expect_refusal(with("--gender m"), Fault::kUsage, HasSubstr("--gender: m not in"));
}

TEST_F(HappyFlags, NoRocMakesNoCurves) {
  ok(with(""));
  const std::string expected = counts();
  EXPECT_THAT(read_file(folder / "out/a.html"), HasSubstr("as QUAL falls"));
  ok("rm out/*; " + with("--no-roc"));
  EXPECT_EQ(counts(), expected);
  EXPECT_THAT(outputs(), Not(Contains(HasSubstr("Locations"))));
  EXPECT_EQ(ok("gzip -dc out/a.roc.all.csv.gz"), expected);
  EXPECT_THAT(read_file(folder / "out/a.html"), Not(HasSubstr("as QUAL falls")));
}

TEST_F(HappyFlags, FixchrAddsThePrefixToEitherFile) {
  ok(with(""));
  const std::string expected = counts();
  ok("rm out/*; for f in truth q; do sed 's/^chr//; s/ID=chr/ID=/' $f.vcf >bare-$f.vcf; done");
  expect_refusal(with("", "truth.vcf bare-q.vcf"), Fault::kInput, HasSubstr("Give --fixchr"));
  expect_refusal("sed s/length=8000/length=9000/ bare-q.vcf >x.vcf; " + with("--fixchr", "truth.vcf x.vcf"),
                 Fault::kInput, HasSubstr("has 9000 bases in its header"));
  expect_refusal("(cat q.vcf; grep -m1 ^1 bare-q.vcf) >x.vcf; " + with("--fixchr", "truth.vcf x.vcf"), Fault::kInput,
                 HasSubstr("do not stand together"));
  for (const char* files : {"truth.vcf bare-q.vcf", "bare-truth.vcf q.vcf", "truth.vcf q.vcf"}) {
    ok(with("--fixchr", files));
    EXPECT_EQ(counts(), expected) << files;
  }
}

TEST_F(HappyFlags, StratificationRegionIsARowOfTheTable) {
  ok(R"(printf 'chr1\t0\t9000\n' >a:b.bed; printf 'one\ta:b.bed\ntwo\tconfident.bed\n' >s.tsv)");
  expect_refusal(with("--stratification-region confident.bed"), Fault::kUsage, HasSubstr("Write NAME:FILE.bed"));
  expect_refusal(with("--stratification-region x:none.bed"), Fault::kInput, HasSubstr("none.bed: No such file"));
  expect_refusal(with("--stratification s.tsv --stratification-region one:confident.bed"), Fault::kUsage,
                 HasSubstr("there is already a stratum 'one'"));
  ok(with("--stratification s.tsv"));
  const std::string expected = counts();
  ok(with("--stratification-region one:a:b.bed --stratification-region two:confident.bed"));
  EXPECT_THAT(counts(), AllOf(HasSubstr(",one,"), testing::Eq(expected)));
}

TEST_F(HappyFlags, LogfileGetsRemarksAndErrorsAndSpoilsNoOtherFile) {
  ok(R"(printf 'x\tx.bed\n' >s.tsv; cp confident.bed x.bed)");
  for (const std::string path : {"./q.vcf", "x.bed", "out/a.html", "out/a.vcf.gz.tbi"})
    expect_refusal(with("--stratification s.tsv --logfile " + path), Fault::kUsage,
                   HasSubstr("already reads or writes"));
  ok("cmp x.bed confident.bed");
  expect_refusal(with("--logfile none/log"), Fault::kResource, HasSubstr("it cannot be written"));
  ok(with("--logfile log -V"));
  EXPECT_EQ(run(with("--logfile log --min-f1 1")).status, static_cast<int>(Fault::kInaccurate));
  EXPECT_THAT(read_file(folder / "log"), AllOf(HasSubstr("--write-vcf has no effect"), HasSubstr("error: --min-f1")));
}

TEST_F(HappyFlags, QuietPrintsOnlyErrors) {
  const Outcome outcome = run(with("--quiet -V"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_THAT(run(with("--quiet --min-f1 1")).err, HasSubstr("the SNP F1"));
}

}  // namespace
}  // namespace plait::test
