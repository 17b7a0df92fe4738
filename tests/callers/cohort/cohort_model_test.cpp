// The priors that a cohort gives its samples.

#include "callers/cohort/allele_frequency.hpp"
#include "tests/support/made_gvcfs.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The prior of the last sample, which has no reads, after others that surely have so many copies.
std::array<double, 3> prior_after(const std::vector<int>& copies, double heterozygosity) {
  cohort::CopyLikelihoods likelihoods;
  for (const int count : copies) {
    std::array<double, 3> sure{};
    sure[count] = 1;
    likelihoods.add(sure);
  }
  likelihoods.add(std::array{1.0, 1.0, 1.0});
  const cohort::AlleleFrequency frequency(likelihoods, heterozygosity, {});
  const int last = size_of(copies);
  std::array<double, 3> prior{};
  frequency.predict(frequency.without({&last, 1}), last, prior);
  return prior;
}

TEST(AlleleFrequency, GivesASampleAloneTheNeutralPriorAndOthersAPolyaUrn) {
  const std::array alone = prior_after({}, 1e-3);
  EXPECT_NEAR(alone[1], 1e-3, 0.05e-3);
  EXPECT_NEAR(alone[2], 0.5e-3, 0.05e-3);
  // After 3 of 8 chromosomes, the urn has 3 ALTs and 6 REFs, with that of the reference.
  const std::array after = prior_after({1, 2, 0, 0}, 1e-3);
  EXPECT_NEAR(after[0], 6.0 / 9 * 7 / 10, 0.005);
  EXPECT_NEAR(after[2], 3.0 / 9 * 4 / 10, 0.005);
  EXPECT_NEAR(prior_after(std::vector(3000, 0), 1e-3)[1], 1e-3 * cohort::kPrivateShare, 1e-6);
}

using CohortPriors = MadeGvcfs;

TEST_F(CohortPriors, CallOneReadAtACommonSiteButNotAtARareOneAndLeavePlAlone) {
  add("a", snp(100, 3, 1) + snp(50'100, 3, 1));
  add_others(10, snp(100, 15, 15) + block(101, 60'000));
  add_others(10, block(1, 60'000));
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 1), ElementsAre("100 A G 0/1"));
  const Record alone = join({{"independent-samples", "true"}}).at(0);
  EXPECT_EQ(alone.format("GT"), "0/0");
  EXPECT_EQ(records[0].format("PL"), "18,0,78");
  EXPECT_EQ(alone.format("PL"), "18,0,78");
}

TEST_F(CohortPriors, DoNotLiftScatteredErrorsButDoLiftAWeakAlleleThatManyShare) {
  add_others(3, snp(100, 4, 1) + snp(50'100, 2, 1));
  add_others(9, snp(100, 8, 0) + snp(50'100, 2, 1));
  add_others(28, snp(100, 8, 0) + snp(50'100, 3, 0));
  EXPECT_THAT(genotypes(join(), 1), ElementsAre("50100 A G 0/1"));
}

TEST_F(CohortPriors, LetASingletonSurviveAnyNumberOfOthers) {
  add("a", snp(100, 5, 3));
  const double alone = std::stod(join().at(0).column(5));
  add_others(150, block(1, 1000));
  const Record record = join().at(0);
  EXPECT_EQ(record.format("GT") + " " + record.info("AC") + " " + record.info("AN"), "0/1 1 302");
  EXPECT_NEAR(std::stod(record.column(5)), alone - 14.4, 0.5);
}

TEST_F(CohortPriors, TellAHomozygoteFromAHeterozygoteByTheSitesThatAreLinkedToIt) {
  const auto haplotypes = [&](int copies, const std::string& first) {
    std::string lines = first;
    for (const int pos : {2000, 3000, 4000}) lines += snp(pos, 15 * (2 - copies), 15 * copies);
    return lines;
  };
  add("a", haplotypes(1, snp(1000, 0, 2)));
  add("b", haplotypes(2, snp(1000, 0, 2)));
  add("c", haplotypes(1, snp(1000, 2, 0)));
  for (const int copies : {0, 1, 1, 2}) add_others(6, haplotypes(copies, snp(1000, 15 * (2 - copies), 15 * copies)));
  EXPECT_EQ(genotypes(join(), 3).at(0), "1000 A G 0/1 1/1 0/1");
}

TEST_F(CohortPriors, MakeNoHeterozygotesOfInbredLinesWithFewReads) {
  Random random(5);
  std::vector<std::vector<bool>> truth(30);
  for (std::vector<bool>& line : truth) {
    std::string lines;
    for (int site = 1; site <= 30; ++site) {
      line.push_back(random.chance(0.25));
      const int depth = random.between(1, 2);
      lines += snp(300 * site, line.back() ? 0 : depth, line.back() ? depth : 0);
    }
    add_others(1, lines);
  }
  int calls = 0;
  for (const Record& record : join()) {
    for (int sample = 0; sample < size_of(truth); ++sample, ++calls)
      EXPECT_EQ(record.format("GT", sample), truth[sample][(record.pos() / 300) - 1] ? "1/1" : "0/0");
  }
  EXPECT_EQ(calls, 900);
}

TEST_F(CohortPriors, CountEachPloidyByItsChromosomes) {
  add("a", variant(100, "A G", "1:0,9,0:99:300,0,300"));
  add("b", variant(100, "A G", "0/0/0/1:30,10,0:30:250,0,30,90,900,300,300,300,900,400,400,900,500,900,900"));
  add("c", block(1, 200, "0:20:99:20:0,400"));
  add("d", snp(100, 10, 10));
  const std::vector<Record> records = join();
  EXPECT_THAT(genotypes(records, 4), ElementsAre("100 A G 1 0/0/0/1 0 0/1"));
  EXPECT_EQ(records.at(0).info("AN"), "8");
  EXPECT_EQ(records[0].format("PL", 1), "250,0,30,90,900");
}

TEST_F(CohortPriors, DoNotLiftAnArtefactThatEverySampleRejected) {
  source = "##source=plait 0.1.0\n";
  const std::string pls = ":20,10,0:0:250,0,600,300,640,900";
  add_others(20, variant(100, "A G", "0/1" + pls, "0.50\tCollapsedCopy"));
  const std::vector<Record> records = join();
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].column(6), "CollapsedCopy");
  // The first release wrote such an allele as an uncalled one.
  request.gvcfs.clear();
  add_others(20, variant(100, "A G", "0/0" + pls, "0.50\tLowQual"));
  EXPECT_THAT(join(), IsEmpty());
}

TEST_F(CohortPriors, DoNotLiftAnErrorThatRecursInAFifthOfEverySamplesReads) {
  source = "##source=plait 0.1.0\n";
  const std::string weak = variant(100, "A G", "0/0:22,5,0:0:23,0,604,89,619,708", "0.50\tLowQual");
  add_others(20, weak);
  EXPECT_THAT(join(), IsEmpty());
  request.gvcfs.resize(1);
  add_others(20, variant(100, "A G", "0/1:15,15,0:50:400,0,400,450,450,900", "50\tPASS"));
  EXPECT_THAT(genotypes(join(), 1), ElementsAre("100 A G 0/1"));
}

TEST_F(CohortPriors, FilterAWeakSingletonThatTheyOverrule) {
  source = "##source=plait 0.1.0\n";
  add("a", variant(100, "A G", "0/1:4,2,0:8:39,0,100,50,110,160", "8.00\tPASS"));
  add_others(60, block(1, 200));
  const Record record = join().at(0);
  EXPECT_EQ(record.column(6) + " " + record.format("GT") + " " + record.format("GQ"), "LowQual 0/1 0");
}

TEST_F(CohortPriors, KeepTheDoubtOfACallWhoseReadsMayBeMismapped) {
  source = "##source=plait 0.1.0\n";
  add("a", variant(100, "A G", "0/1:15,15,0:10:400,0,400,450,450,900", "9.50\tPASS"));
  add_others(20, block(1, 200));
  const Record record = join().at(0);
  EXPECT_EQ(record.column(6) + " " + record.format("GT") + " " + record.format("GQ"), "PASS 0/1 10");
  EXPECT_NEAR(std::stod(record.column(5)), 9.5, 1);
}

}  // namespace
}  // namespace plait::test
