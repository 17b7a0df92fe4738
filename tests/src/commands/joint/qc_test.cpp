#include "src/commands/joint/qc.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/in_sample.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;
using QcGenotypes = std::vector<std::vector<int>>;

/// Gives made-up records to a report.
class CohortQc : public testing::Test {
 protected:
  void start(const Lines& samples, const std::string& ped = "") {
    std::ofstream(folder / "ped") << ped;
    report = std::make_unique<joint::QcReport>(folder / "qc", samples,
                                               options::read_pedigree(ped.empty() ? "" : folder / "ped", samples));
  }

  /// Each record lies `spacing` bases after the last.
  Variant record(const Lines& alleles, const QcGenotypes& genotypes) {
    Variant variant;
    variant.pos = last_pos += spacing;
    variant.alleles = alleles;
    for (const std::vector<int>& genotype : genotypes) {
      SampleCall& call = variant.samples.emplace_back();
      call.genotype = genotype;
      call.quality = joint::kConfidentGq;
      call.depth = random.between(20, 40);
    }
    return variant;
  }

  void add(const Variant& variant, const std::string& contig = "1") { report->add(joint::qc_site_of(variant, contig)); }

  std::vector<int> founder() { return {random.between(0, 1), random.between(0, 1)}; }
  std::vector<int> child_of(const std::vector<int>& father, const std::vector<int>& mother) {
    return {father[random.between(0, 1)], mother[random.between(0, 1)]};
  }

  /// Unlinked SNPs of a father, a mother, their son and daughter, a stranger, and the stranger's twin.
  void add_family(const std::string& ped, int snps = 1500, const std::function<void(Variant&)>& change = {}) {
    start({"pa", "ma", "son", "girl", "x", "twin"}, ped);
    for (int snp = 0; snp < snps; ++snp) {
      const QcGenotypes people = {founder(), founder(), founder()};
      Variant variant = record({"A", "G"}, {people[0], people[1], child_of(people[0], people[1]),
                                            child_of(people[0], people[1]), people[2], people[2]});
      if (change) change(variant);
      add(variant);
    }
  }

  void finish() {
    report->write("plait joint");
    EXPECT_FALSE(fs::exists(folder / "qc.html"));
    report->commit();
    json = nlohmann::json::parse(read_file(folder / "qc.json"));
  }

  [[nodiscard]] nlohmann::json pair(const std::string& first, const std::string& second) const {
    for (const nlohmann::json& one : json["pairs"]) {
      if (one["first"] == first && one["second"] == second) return one;
    }
    return {};
  }

  [[nodiscard]] Lines warnings() const {
    Lines lines;
    for (const nlohmann::json& warning : json["warnings"]) {
      lines.push_back(warning["kind"]);
      for (const nlohmann::json& name : warning["samples"]) lines.back() += " " + name.get<std::string>();
    }
    return lines;
  }

  static Lines numbered(int count) {
    Lines names;
    while (size_of(names) < count) names.push_back("s" + std::to_string(names.size()));
    return names;
  }

  TemporaryFolder folder;
  Random random{5};
  int spacing = 1'000'000;
  int last_pos = 0;
  std::unique_ptr<joint::QcReport> report;
  nlohmann::json json;
};

TEST_F(CohortQc, CountsTheCallsOfPassingRecords) {
  start({"a", "b"});
  add(record({"A", "G"}, {{0, 1}, {}}));
  add(record({"C", "T"}, {{1, 1}, {0, 0}}));
  add(record({"CA", "TA", "GA", "C"}, {{1, 2}, {2, 3}}));
  add(record({"A", "C", "*"}, {{0, 2}, {1, 2}}));
  Variant on_y = record({"A", "G"}, {{1}, {}});
  on_y.samples[1].ploidy = 0;
  add(on_y, "Y");
  Variant failed = record({"A", "G"}, {{0, 1}, {}});
  failed.filters.add(VcfFilter::kLowQual);
  add(failed);
  finish();
  EXPECT_EQ(json["samples"], R"({
    "a": {"sites": 5, "missing": 0, "missing_rate": 0, "variants": 4, "het": 2, "hom_alt": 1, "het_hom": 2,
          "transitions": 4, "transversions": 1, "ti_tv": 4, "singletons": 3, "confident_rate": 0.6666666666666666},
    "b": {"sites": 4, "missing": 1, "missing_rate": 0.25, "variants": 2, "het": 1, "hom_alt": 0, "het_hom": null,
          "transitions": 0, "transversions": 2, "ti_tv": 0, "singletons": 2, "confident_rate": 0.5}})"_json);
}

TEST_F(CohortQc, KinshipIsKingsOnConfidentAutosomalSnps) {
  start({"a", "b"});
  for (int snp = 0; snp < 70; ++snp) add(record({"A", "G"}, {{0, 1}, {1, 0}}));
  for (int snp = 0; snp < 10; ++snp) add(record({"A", "G"}, {{0, 1}, {0, 0}}));
  for (int snp = 0; snp < 30; ++snp) add(record({"A", "G"}, {{1, 1}, {0, 1}}));
  for (int snp = 0; snp < 10; ++snp) add(record({"A", "G"}, {{1, 1}, {0, 0}}));
  for (const char* contig : {"X", "chrY", "MT", "chrM"}) add(record({"A", "G"}, {{1, 1}, {0, 0}}), contig);
  add(record({"A", "AG"}, {{1, 1}, {0, 0}}));
  add(record({"A", "G", "T"}, {{1, 1}, {2, 2}}));
  add(record({"A", "G"}, {{1}, {0, 0}}));
  Variant doubtful = record({"A", "G"}, {{0, 1}, {0, 0}});
  --doubtful.samples[1].quality;
  add(doubtful);
  finish();
  EXPECT_EQ(pair("a", "b")["sites"], 120);
  EXPECT_EQ(pair("a", "b")["ibs0"], 10);
  EXPECT_EQ(pair("a", "b")["kinship"], ((70 - (2 * 10)) / 160.0) + 0.5 - ((80 + 100) / 320.0));
}

TEST_F(CohortQc, ATruePedIsNotContradicted) {
  add_family("f son pa ma 1\nf girl pa ma 2\n");
  finish();
  EXPECT_THAT(warnings(), ElementsAre("duplicate x twin"));
  EXPECT_EQ(pair("pa", "son")["relation"], "parent and child");
  EXPECT_EQ(pair("son", "girl")["relation"], "siblings");
  EXPECT_EQ(pair("pa", "ma")["relation"], "unrelated");
  EXPECT_NEAR(pair("son", "girl")["kinship"], 0.25, 0.03);
  EXPECT_EQ(pair("x", "twin")["kinship"], 0.5);
}

TEST_F(CohortQc, NamesEachKindOfContradiction) {
  add_family("f girl son ma 2\nf x u v 1\nf pa u v 1\n");
  finish();
  EXPECT_THAT(warnings(), UnorderedElementsAre("duplicate x twin", "not_parent son girl", "not_related pa x",
                                               "unexpected_relatives pa son", "unexpected_relatives pa girl",
                                               "unexpected_relatives ma son"));
  EXPECT_THAT(read_file(folder / "qc.html"), HasSubstr("they look like siblings"));
}

TEST_F(CohortQc, RelativesAreNoWarningWithoutAPed) {
  add_family("");
  finish();
  EXPECT_THAT(warnings(), ElementsAre("duplicate x twin"));
}

TEST_F(CohortQc, ASmallRegionShowsOnlyWrongParentsAndTheSameReads) {
  spacing = 100;
  add_family("f son x ma 1\n", 300, [](Variant& variant) { variant.samples[3] = variant.samples[0]; });
  finish();
  EXPECT_THAT(warnings(), ElementsAre("duplicate pa girl", "not_parent son x"));
  EXPECT_EQ(pair("x", "twin")["relation"], "same genotypes");
  EXPECT_EQ(pair("pa", "son")["relation"], "too few sites");
}

TEST_F(CohortQc, ShallowSamplesAreNotJudged) {
  add_family("f x u v 1\nf son pa ma 1\nf girl pa ma 2\n", 1500, [&](Variant& variant) {
    for (SampleCall& call : variant.samples) call.quality -= call.genotype[0] == call.genotype[1] ? 1 : 0;
  });
  finish();
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_THAT(json["notes"].dump(), HasSubstr("In 6 of the samples, such as pa, under 80%"));
}

TEST_F(CohortQc, ExpectedKinshipFollowsAbsentAndInbredRelatives) {
  start({"inbred", "a", "b", "half", "cousin", "other"},
        "f a p q 1\nf b p q 2\nf inbred a b 1\nf half p 0 1\nf c p q 1\nf cousin c 0 1\n");
  finish();
  EXPECT_EQ(pair("a", "b")["expected_kinship"], 0.25);
  EXPECT_EQ(pair("inbred", "a")["expected_kinship"], 0.375);
  EXPECT_EQ(pair("a", "half")["expected_kinship"], 0.125);
  EXPECT_EQ(pair("half", "cousin")["expected_kinship"], 0.0625);
  EXPECT_EQ(pair("a", "other")["expected_kinship"], 0);
  EXPECT_TRUE(pair("a", "b")["kinship"].is_null());
}

TEST_F(CohortQc, CountsTheErrorsOfTrios) {
  start({"pa", "ma", "true", "false"}, "f true pa ma 1\nf false pa ma 1\n");
  for (int site = 0; site < 100; ++site) {
    Variant variant = record({"A", "AT"}, {{0, 1}, {0, 0}, {0, 1}, {0, 1}});
    variant.samples[2].breaks_mendel = site < 2;
    variant.samples[2].de_novo_quality = site < 5 ? site : 0;
    variant.samples[3].breaks_mendel = site < 15;
    add(variant);
  }
  add(record({"A", "AT"}, {{}, {0, 0}, {0, 1}, {0, 1}}));
  add(record({"A", "AT"}, {{0, 0}, {0, 0}, {0, 0}, {0, 0}}));
  finish();
  EXPECT_EQ(json["trios"][0], R"({"child": "true", "father": "pa", "mother": "ma", "sites": 100, "mendelian_errors": 2,
    "mendelian_error_rate": 0.02, "new_mutations": 2, "father_ibs0": 0, "mother_ibs0": 0, "warning_kind": null})"_json);
  EXPECT_THAT(warnings(), ElementsAre("mendelian_errors false pa ma"));
}

TEST_F(CohortQc, ALargeCohortListsOnlyRelatives) {
  constexpr int kSamples = joint::kMostSamplesForAllPairs + 1;
  spacing = 400'000;
  start(numbered(kSamples), "f s1 u v 1\nf s2 u v 1\n");
  QcGenotypes genotypes(kSamples);
  for (int snp = 0; snp < 4200; ++snp) {
    std::ranges::generate(genotypes, [&] { return founder(); });
    genotypes[100] = child_of(genotypes[3], founder());
    add(record({"A", "G"}, genotypes));
  }
  finish();
  EXPECT_EQ(json["pairs"].size(), 2);
  EXPECT_THAT(warnings(), ElementsAre("not_related s1 s2", "unexpected_relatives s3 s100"));
}

TEST(CohortQcMarkers, AreBoundedSpreadAndCommon) {
  using joint::Dosage;
  joint::MarkerPanel panel(2);
  for (int snp = 0; snp < 40'000; ++snp) {
    panel.offer({0, snp * 50'000}, std::array{Dosage::kHet, snp < 20'000 ? Dosage::kHet : Dosage::kHomRef});
    if (snp % 10 == 0) panel.offer({1, snp}, std::array{Dosage::kHomRef, Dosage::kHomRef});
  }
  const joint::MarkerPlanes planes = panel.take_planes();
  EXPECT_EQ(planes.markers, joint::kMostMarkers);
  EXPECT_EQ(planes.stretches, 200);
  EXPECT_EQ(planes.compare(0, 1).first_het, joint::kMostMarkers);
  EXPECT_NEAR(planes.compare(0, 1, 4096).both_het, 2048, 128);
}

TEST_F(CohortQc, NamesStayTextAndDistinct) {
  start({"<script>\"a'", "b\xff", "b\xfe", "\xc3\xa9"});
  for (int snp = 0; snp < 5; ++snp) {
    Variant variant = record({"A", "G"}, QcGenotypes(4, {0, 1}));
    variant.samples[1] = variant.samples[0];
    add(variant);
  }
  finish();
  EXPECT_THAT(warnings(), ElementsAre("duplicate <script>\"a' b\\xff"));
  EXPECT_TRUE(json["samples"].contains("b\\xfe") && json["samples"].contains("\xc3\xa9"));
  for (const char* file : {"qc.html", "qc.samples_mqc.json", "qc.pairs_mqc.json"})
    EXPECT_THAT(read_file(folder / file),
                AllOf(HasSubstr("&#60;script&#62;&#34;a&#39;"), Not(HasSubstr("<script>\""))));
}

using CohortQcCommand = InSample;

TEST_F(CohortQcCommand, MultiQcShowsADuplicate) {
  if (shell("command -v multiqc").status != 0) GTEST_SKIP() << "multiqc is not installed";
  ok(R"(call --gvcf a.g.vcf.gz
        printf '%s\ta.g.vcf.gz\n' a '<i>b</i>' > map)");
  EXPECT_THAT(log_of("plait joint -R ref.fa -V map --qc out/qc"), HasSubstr("are duplicates"));
  EXPECT_THAT(outputs(), ElementsAre("qc.html", "qc.json", "qc.pairs_mqc.json", "qc.samples_mqc.json"));
  ok("multiqc -q -m custom_content --cl-config 'no_version_check: true' -o mqc out");
  EXPECT_THAT(read_file(folder / "mqc/multiqc_report.html"),
              AllOf(HasSubstr("plait cohort: samples"), HasSubstr("same reads"),
                    HasSubstr(">&#60;i&#62;b&#60;&#47;i&#62;</th>"), Not(HasSubstr("<i>b<"))));
}

}  // namespace
}  // namespace plait::test
