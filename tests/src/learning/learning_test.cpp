// What is learnt from a file, and its way through a header and back.

#include "src/learning/learning.hpp"

#include <numeric>

#include "callers/learn/stutter_fit.hpp"
#include "src/output/model_header.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

class Learning : public testing::Test {
 protected:
  model::LearntModel learn(const std::string& name = "reads.bam", int threads = 2) {
    data.write(folder.path(), name);
    return learning::learn_model(alignments::ReadFiles(std::array{folder / name}), fasta::Reference(folder / "ref.fa"),
                                 threads);
  }

  /// Repeats of two periods and two lengths in turn, each between bases that end it.
  void make_repeats(int count) {
    for (int index = 0; index < count; ++index) {
      contig.bases += random.bases(100) + "GG";
      const std::string unit = index % 2 == 0 ? "A" : "CT";
      if (index % 5 == 0)
        contig.variants.push_back({size_of(contig.bases), 0, unit, static_cast<unsigned>(random.between(1, 3))});
      contig.bases += tandem(unit, size_of(unit) * (index % 4 < 2 ? 8 : 14)) + "GG";
    }
  }

  Random random{8};
  SimulatedContig contig{"c", "", {}};
  Library library;
  DataSet data;
  TemporaryFolder folder;
};

TEST_F(Learning, RecoversEachLibrarysPlantedRatesAndThePriors) {
  make_repeats(1200);
  Library pcr;
  pcr.name = "pcr";
  pcr.stutter = 0.008;
  library.name = "free";
  library.stutter = 0.002;
  data.add(random, contig, library);
  for (const SimulatedRead& read : simulate_reads(random, contig, pcr)) data.reads.push_back(read);
  const model::LearntModel model = learn();
  ASSERT_EQ(model.libraries.size(), 2);
  for (const auto& [period, copies] : {std::pair(1, 8), {1, 14}, {2, 8}, {2, 14}}) {
    for (const auto& [name, gaps, long_reads] : model.libraries) {
      SCOPED_TRACE(name.library + " " + std::to_string(period) + " " + std::to_string(copies));
      const double loss = planted_loss(name.library == "pcr" ? pcr : library, copies);
      const u8 extension = gaps.extension[period - 1];
      EXPECT_NEAR(model::stutter_rate(period, copies, gaps.deletion.at(period, copies), extension) / loss, 1, 0.35);
      EXPECT_NEAR(model::stutter_rate(period, copies, gaps.insertion.at(period, copies), extension) / (loss / 2), 1,
                  0.35);
    }
    // A fifth vary, of which two thirds count as one copy, and a quarter of that goes to each allele: Q15.
    EXPECT_NEAR(model.indel_priors.at(period, copies), 15, 2);
  }
  EXPECT_NEAR(model.samples.at(0).depth.median, 60, 4);
}

TEST_F(Learning, KeepsTheDefaultsWhereThereIsNothingToGoBy) {
  const model::LearntModel defaults = model::default_model(std::array{LibraryName{"S", ""}});
  EXPECT_EQ(learn::fit_model({}, defaults), defaults);
}

TEST_F(Learning, FindsAPanelInAnyFormatAndGivesItNoTypicalDepth) {
  const std::string unread = random.bases(2'000'000);
  make_repeats(100);
  library.stutter = 0.01;
  library.depth = 400;
  for (int begin = 500; begin < size_of(contig.bases); begin += 1000) library.targets.push_back({begin, begin + 150});
  data.contigs = {{"empty", unread, {}}, {"c", unread + contig.bases, {}}};
  data.reads = simulate_reads(random, contig, library);
  for (SimulatedRead& read : data.reads) {
    read.pos += size_of(unread);
    read.mate_pos += size_of(unread);
  }
  const model::LearntModel model = learn();
  const model::GapTables& gaps = model.libraries.at(0).gaps;
  EXPECT_NEAR(model::stutter_rate(1, 14, gaps.deletion.at(1, 14), gaps.extension[0]) / planted_loss(library, 14), 1,
              0.35);
  EXPECT_EQ(model.samples.at(0).depth.median, 0);
  EXPECT_EQ(model.samples[0].profile.coverage.median, 0);
  EXPECT_EQ(learn("reads.cram", 1), model);
}

TEST_F(Learning, TellsEachLibrarysDesign) {
  contig.bases = random.bases(60'000);
  data.contigs = {contig};
  std::array<Library, 3> libraries;
  for (int index = 0; index < 3; ++index) libraries[index].name = std::to_string(index);
  libraries[0].copies = 0.3;
  libraries[2].depth = 6;
  for (int begin = 1000; begin < 59'000; begin += 4000) {
    libraries[1].targets.push_back({begin, begin + 150});
    libraries[2].amplicons.push_back({begin, begin + 250});
  }
  for (const Library& own : libraries) {
    for (const SimulatedRead& read : simulate_reads(random, contig, own)) data.reads.push_back(read);
  }
  EXPECT_THAT(learn().designs,
              testing::ElementsAre(model::Design::kShotgun, model::Design::kTargeted, model::Design::kFixedEnds));
}

TEST_F(Learning, RecoversASamplesDivergenceBalanceAndCoverage) {
  contig.bases = random.bases(40'000);
  // Ten times the usual hets, each on one of three chromosomes.
  for (int pos = 100; pos < 39'900; pos += 100)
    contig.variants.push_back({pos, 1, {random.other_base(contig.bases[pos])}});
  library.ploidy = 3;
  library.depth = 60;
  data.add(random, contig, library);
  library.depth = 180;
  data.add(random, {"deep", random.bases(6000), {}}, library);
  for (SimulatedRead& read : data.reads) {
    read.mapq = 42;
    if (random.chance(0.04)) read.flags &= ~2;
  }
  const model::SampleProfile profile = learn().samples.at(0).profile;
  EXPECT_THAT(profile.divergence.heterozygous, testing::AnyOf(4, 8));
  EXPECT_EQ(profile.divergence.homozygous, 1);
  EXPECT_LE(profile.balance.third, 1);
  EXPECT_EQ(profile.best_mapq, 42);
  EXPECT_EQ(profile.chimeras, 20);
  EXPECT_NEAR(profile.coverage.median, 60 * model::kBinLength, 3 * model::kBinLength);
  EXPECT_NEAR(profile.coverage.expected_bases("deep"), 180 * model::kBinLength, 15 * model::kBinLength);
}

TEST(TypicalDepth, PrefersTheUsualAndSaysNothingFarFromIt) {
  const model::TypicalDepth depth{30, 20};
  EXPECT_GT(std::log10(depth.density(30) / depth.density(48)), 1);
  EXPECT_LT(std::log10(depth.density(19) / depth.density(30)), -1);
  EXPECT_NEAR(std::log10(depth.density(140) / depth.density(200)), 0, 1e-6);
  EXPECT_EQ(std::log10(model::TypicalDepth{}.density(30) / model::TypicalDepth{}.density(48)), 0);
}

TEST_F(Learning, TheHeaderGivesBackAnyNamesAndValues) {
  const std::array<LibraryName, 3> names = {{{"a \"b\",=<%>", ""}, {"a \"b\",=<%>", "x/y"}, {"\xc3\xa9", "z"}}};
  model::LearntModel model = model::default_model(names);
  model.libraries[1].gaps.deletion.at(3, 7) = 19;
  model.samples[1].depth = {33, 21};
  model::SampleProfile& profile =
      model.samples[1].profile = {{8, 32}, {3, 14, 25}, 42, 19, {2950, 9, {}, {{"M: \"1\"", 5400}}}};
  std::iota(profile.coverage.gc_percents.begin(), profile.coverage.gc_percents.end(), 90);
  model.samples[1].checks = {1234, 51, {}, 33, {"lane 1", "\"2\",>"}, false};
  model.samples[1].base_errors = model::BaseErrors::usual();
  model.designs = {model::Design::kTargeted, model::Design::kShotgun, model::Design::kFixedEnds};
  const std::string path = folder.write("old.vcf", output::model_header_lines(model) + "#CHROM\tPOS\tID\n");
  EXPECT_EQ(output::read_model(path, names), model);
  EXPECT_EQ(output::read_model(path, std::array{LibraryName{names[0].sample, "new"}}).libraries[0].gaps,
            model.libraries[0].gaps);
  EXPECT_THAT(error_of(Fault::kInput, [&] { output::read_model(path, std::array{LibraryName{"c", ""}}); }),
              HasSubstr("none of c"));
}

// The file stays as it is: it stands for those that users have stored.
TEST(StoredModels, OfVersionOneStillOpen) {
  const model::LearntModel model =
      output::read_model(sample_folder() / "model-1.vcf", std::array{LibraryName{"SAMPLE", ""}});
  EXPECT_EQ(model.samples.at(0).depth, (model::TypicalDepth{31, 18}));
  EXPECT_EQ(model.libraries.at(0).gaps.deletion.at(1, 14), 39);
  EXPECT_EQ(model.indel_priors.at(2, 8), 19);
  EXPECT_TRUE(model.samples[0].profile.is_missing);
}

TEST(StoredModels, OfVersionTwoStillOpen) {
  const model::LearntModel model =
      output::read_model(sample_folder() / "model-2.vcf", std::array{LibraryName{"SAMPLE", ""}});
  EXPECT_THAT(read_file(sample_folder() / "model-2.vcf"), HasSubstr(output::model_header_lines(model)));
  const model::SampleProfile& profile = model.samples.at(0).profile;
  EXPECT_FALSE(profile.is_missing);
  EXPECT_EQ(profile.divergence, (model::Divergence{1, 1}));
  EXPECT_EQ(profile.coverage.median, 2997);
}

TEST(StoredModels, OfVersionThreeStillOpen) {
  const model::LearntModel model =
      output::read_model(sample_folder() / "model-3.vcf", std::array{LibraryName{"SAMPLE", ""}});
  EXPECT_THAT(read_file(sample_folder() / "model-3.vcf"), HasSubstr(output::model_header_lines(model)));
  EXPECT_EQ(model.samples.at(0).checks.contamination, 0);
  EXPECT_FALSE(model.samples[0].checks.x_percent);
  EXPECT_TRUE(model.samples[0].base_errors);
}

using ModelOption = InSample;

TEST_F(ModelOption, ReusesTheModelOfAnyOutput) {
  const std::string body = " -O - | grep -v -e '^##plaitCommand' -e '^##plaitSettings'";
  ASSERT_EQ(run("call -L chr2:1-9 -O old.bcf; call --without fit -O plain.vcf.gz").status, 0);
  const std::string learnt = ok("call" + body);
  EXPECT_EQ(ok("call --model old.bcf" + body), learnt);
  const std::string reused = ok("call --model plain.vcf.gz" + body);
  EXPECT_NE(reused, learnt);
  EXPECT_EQ(reused, ok("call --without fit" + body));
}

TEST_F(ModelOption, MeasuresWhatAModelOfVersionOneLacks) {
  ok("grep -v -e '^##plaitProfile' -e '^##plaitDesign' -e '^##FILTER=<ID=LowFraction' expected.vcf >old.vcf\n"
     "call --model model-1.vcf -O a.vcf; plait recall -R ref.fa -I reads.bam --vcf old.vcf -L chr2 -O b.vcf");
  const auto new_lines = [&](const std::string& file) {
    return ok("grep -e '^##plaitProfile' -e '^##plaitDesign' -e '^##FILTER' " + file + " | sort");
  };
  EXPECT_EQ(new_lines("a.vcf"), new_lines("expected.vcf"));
  EXPECT_EQ(new_lines("b.vcf"), new_lines("expected.vcf"));
  EXPECT_EQ(passing(records("a.vcf")), passing(records("expected.vcf")));
  EXPECT_EQ(records("b.vcf"), records("expected.vcf"));
}

TEST_F(ModelOption, DoesNotKeepTheDepthOfFewerReads) {
  const Outcome outcome = succeed(
      "samtools view -b -s 1.5 --write-index -o half.bam reads.bam; plait call -R ref.fa -I half.bam -O half.vcf\n"
      "call --model half.vcf -O - | cat half.vcf - expected.vcf | grep '^##plaitDepth'");
  const Lines depths = split(outcome.out, '\n');
  ASSERT_EQ(depths.size(), 3) << outcome.err;
  EXPECT_NE(depths[1], depths[0]);
  EXPECT_EQ(depths[1], depths[2]);
  EXPECT_THAT(outcome.err, HasSubstr("was measured again"));
}

TEST_F(ModelOption, RefusesWhatIsNoModel) {
  const auto refuse = [&](const std::string& edit, const std::string& message) {
    expect_refusal("sed '" + edit + "' expected.vcf >m.vcf; call --model m.vcf -O out/a.vcf", Fault::kInput,
                   HasSubstr(message));
  };
  refuse("/^##plaitGaps/d", "m.vcf: its header does not hold one model");
  refuse(R"(s/Version="1"/Version="9"/)", "its model has version 9");
  refuse("s/Deletion=\"45/Deletion=\"0/", "the field Deletion of its model is missing or damaged");
  refuse("s/Phred=\"42 /Phred=\"/", "the field Phred");
  refuse(R"(s/Version="2"/Version="9"/)", "its model has version 9");
  refuse("s/shotgun/other/", "the field Design");
  refuse("s/ByGc=\"[0-9]* /ByGc=\"0 /", "the field ByGc");
}

}  // namespace
}  // namespace plait::test
