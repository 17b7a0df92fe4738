#include "callers/cohort/inheritance.hpp"

#include "tests/support/made_gvcfs.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;

TEST(Inheritance, OfThreeGenerationsEqualsTheSumOverAllGenotypes) {
  const cohort::Family family{std::vector<cohort::Person>(7), {{0, 1, {2, 3}}, {3, 4, {5, 6}}}};
  const std::array stray = {1e-3, 2e-3};
  Random random(3);
  std::vector<cohort::Relative> members(family.members.size());
  for (cohort::Relative& member : members) {
    for (int genotype = 0; genotype < 3; ++genotype) member.weights.push_back(std::pow(0.1, random.between(0, 4)));
  }
  const auto passes_on = [&](int copies, int allele) {
    return ((allele == 1 ? copies : 2 - copies) / 2.0) + stray[allele];
  };
  std::vector<std::array<double, 3>> sums(members.size());
  double total = 0;
  double is_new = 0;
  for (int all = 0; all < 2187; ++all) {
    std::vector<int> copies;
    double weight = 1;
    for (int left = all; copies.size() < members.size(); left /= 3) {
      weight *= members[copies.size()].weights[left % 3];
      copies.push_back(left % 3);
    }
    for (const cohort::Couple& couple : family.couples) {
      for (const int child : couple.children) {
        std::array<double, 3> chances{};
        for (const int pair : {0, 1, 2, 3})
          chances[(pair / 2) + (pair % 2)] +=
              passes_on(copies[couple.father], pair / 2) * passes_on(copies[couple.mother], pair % 2);
        weight *= chances[copies[child]];
      }
    }
    total += weight;
    for (std::size_t member = 0; member < members.size(); ++member) sums[member][copies[member]] += weight;
    is_new += copies[3] == copies[4] && copies[3] != 1 && copies[5] != copies[3] ? weight : 0;
  }
  cohort::infer_family(family, stray, members);
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (int genotype = 0; genotype < 3; ++genotype)
      EXPECT_NEAR(members[member].weights[genotype], sums[member][genotype] / total, 1e-9);
  }
  EXPECT_NEAR(members[5].new_allele, is_new / total, 1e-9);
}

/// The samples sort as child, father, mother.
class Families : public MadeGvcfs {
 protected:
  std::vector<Record> join_with(const std::string& ped) { return join({{"ped", folder.write("family.ped", ped)}}); }

  const std::string trio = "f father 0 0 1 0\nf mother 0 0 2 0\nf child father mother 1 0\n";
};

TEST_F(Families, SettleAChildWithFewReads) {
  add("child", snp(100, 0, 2));
  add("father", snp(100, 0, 30));
  add("mother", snp(100, 30, 0));
  EXPECT_EQ(join({{"independent-samples", "true"}}).at(0).format("GT"), "1/1");
  const Record record = join_with(trio).at(0);
  EXPECT_EQ(record.format("GT") + " " + record.format("DQ") + " " + record.format("DQ", 1), "0/1 0 .");
  EXPECT_GE(std::stoi(record.format("GQ")), 30);
}

TEST_F(Families, GiveANewAlleleADqThatFollowsTheParentsDepth) {
  add("child", snp(100, 15, 15) + snp(200, 15, 15) + snp(300, 15, 15) + snp(400, 15, 15));
  add("father", snp(100, 30, 0) + snp(200, 6, 0) + snp(300, 1, 0) + snp(400, 15, 15));
  add("mother", block(1, 1000));
  const std::vector<Record> records = join_with(trio);
  EXPECT_THAT(genotypes(records, 3),
              ElementsAre("100 A G 0/1 0/0 0/0", "200 A G 0/1 0/0 0/0", "300 A G 0/1 0/1 0/0", "400 A G 0/1 0/1 0/0"));
  EXPECT_GE(std::stoi(records.at(0).format("DQ")), 40);
  for (const int site : {1, 2, 3}) EXPECT_EQ(records.at(site).format("DQ"), "0");
  EXPECT_EQ(records.at(1).format("GQ", 1), "0");
}

TEST_F(Families, DoNotBendConfidentCallsToAWrongPedigree) {
  add("child", snp(100, 0, 30));
  add("father", snp(100, 30, 0));
  add("mother", snp(100, 15, 15));
  EXPECT_THAT(genotypes(join_with(trio), 3), ElementsAre("100 A G 1/1 0/0 0/1"));
}

TEST_F(Families, PassXFromMotherToSonAndYFromFatherToSon) {
  const auto on = [&](const char* name, int refs, int alts) {
    contig = name;
    return snp(100, refs, alts);
  };
  const auto sex_chromosomes = [&](const std::string& x, int refs, int alts) { return x + on("Y", refs, alts); };
  add("child", sex_chromosomes(on("X", 0, 15), 0, 15));
  add("father", sex_chromosomes(on("X", 0, 15), 0, 15));
  add("mother", sex_chromosomes(on("X", 30, 0), 1, 0));
  const std::vector<Record> records = join_with(trio);
  EXPECT_THAT(genotypes(records, 3), ElementsAre("100 A G 1 1 0/0", "100 A G 1 1 ."));
  EXPECT_GE(std::stoi(records.at(0).format("DQ")), 20);
  EXPECT_EQ(records.at(1).format("DQ"), "0");
  const std::vector<Record> of_daughter = join_with("f child father mother 2\n");
  EXPECT_THAT(genotypes(of_daughter, 3), ElementsAre("100 A G 0/1 1 0/0", "100 A G . 1 ."));
}

TEST_F(Families, LinkSiblingsThroughParentsWhoWereNotSequenced) {
  add("a", snp(100, 5, 1));
  add("b", snp(100, 15, 15));
  add_others(40, block(1, 1000));
  EXPECT_EQ(join().at(0).format("GT"), "0/0");
  const Record record = join_with("f a dad mum 0\nf b dad mum 0\n").at(0);
  EXPECT_EQ(record.format("GT") + record.format("DQ"), "0/1");
}

TEST_F(Families, ComeFromAPedFileAsPeopleSaveIt) {
  add("child", snp(100, 15, 15));
  add("father", block(1, 1000));
  add("mother", block(1, 1000));
  const std::string clean = join_with(trio).at(0).column(9);
  for (const char* ped :
       {"\ufeffFID,IID,PAT,MAT,SEX,PHENO\r\n,,,,,\r\nf,child,father,mother,M,2\r\nf,father,,,male,1\r\n",
        "Our families\n\n#FID IID\nf\tchild\tfather\tmother\t1\t-9\tA\tC\nf\tmother\tNA\t.\tF\n",
        "Family;Patient;Paternal ID;Mother;Sex\n\"f 1\";\"child\";\"father\";\"mother\";1.0\n",
        "f\t\tchild\t\tfather\tmother   1\nf\t\tchild\t\tfather\tmother   1\n", "f child father mother\n"})
    EXPECT_EQ(join_with(ped).at(0).column(9), clean) << ped;
  for (const auto& [ped, cause] :
       {std::pair("f child father mother 1\nf father 0 0 2\n", "father is the father of child, but is female"),
        {"f child father mother 1\nf father child 0 1\n", "their own ancestor"},
        {"f child father mother 1\ng child 0 0 1\n", "line 2: child has an earlier row"},
        {"Family,Sample,Mother,Father,Sex\nf,child,mother,father,1\n", "not columns 3, 4 and 5"},
        {"f father 0 0 1\nf child father mother boy\n", "column 5 is no sex: 'boy'"},
        {"f father 0 0 1\nchild father\n", "too few columns"},
        {"f Child Father Mother 1\n", "names none of the samples"}})
    EXPECT_THAT(refusal({{"ped", folder.write("bad.ped", ped)}}), testing::HasSubstr(cause));
}

}  // namespace
}  // namespace plait::test
