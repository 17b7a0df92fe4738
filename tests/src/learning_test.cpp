// What is learnt from a file, and its way through a header and back.

#include "src/schedule/learning.hpp"

#include "callers/slippage_fit.hpp"
#include "src/io/model_header.hpp"
#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

class Learning : public testing::Test {
 protected:
  LearntModel learn(const std::string& name = "reads.bam", int threads = 2) {
    data.write(folder.path(), name);
    return learn_model(ReadFiles(std::array{folder / name}), Reference(folder / "ref.fa"), threads);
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
  pcr.slippage = 0.008;
  library.name = "free";
  library.slippage = 0.002;
  data.add(random, contig, library);
  for (const SimulatedRead& read : simulate_reads(random, contig, pcr)) data.reads.push_back(read);
  const LearntModel model = learn();
  ASSERT_EQ(model.libraries.size(), 2);
  for (const auto& [period, copies] : {std::pair(1, 8), {1, 14}, {2, 8}, {2, 14}}) {
    for (const auto& [name, gaps] : model.libraries) {
      SCOPED_TRACE(name.library + " " + std::to_string(period) + " " + std::to_string(copies));
      const double loss = planted_loss(name.library == "pcr" ? pcr : library, copies);
      const u8 extension = gaps.extension[period - 1];
      EXPECT_NEAR(slipped_share(period, copies, gaps.deletion.at(period, copies), extension) / loss, 1, 0.35);
      EXPECT_NEAR(slipped_share(period, copies, gaps.insertion.at(period, copies), extension) / (loss / 2), 1, 0.35);
    }
    // A fifth vary, of which two thirds count as one copy, and a quarter of that goes to each allele: Q15.
    EXPECT_NEAR(model.indel_priors.at(period, copies), 15, 2);
  }
  EXPECT_NEAR(model.samples.at(0).depth.median, 60, 4);
}

TEST_F(Learning, KeepsTheDefaultsWhereThereIsNothingToGoBy) {
  const LearntModel defaults = default_model(std::array{LibraryName{"S", ""}});
  EXPECT_EQ(fit_model({}, defaults), defaults);
}

TEST_F(Learning, FindsAPanelInAnyFormatAndGivesItNoTypicalDepth) {
  const std::string unread = random.bases(2'000'000);
  make_repeats(100);
  library.slippage = 0.01;
  library.depth = 400;
  for (int begin = 500; begin < size_of(contig.bases); begin += 1000) library.targets.push_back({begin, begin + 150});
  data.contigs = {{"empty", unread, {}}, {"c", unread + contig.bases, {}}};
  data.reads = simulate_reads(random, contig, library);
  for (SimulatedRead& read : data.reads) {
    read.pos += size_of(unread);
    read.mate_pos += size_of(unread);
  }
  const LearntModel model = learn();
  const GapTables& gaps = model.libraries.at(0).gaps;
  EXPECT_NEAR(slipped_share(1, 14, gaps.deletion.at(1, 14), gaps.extension[0]) / planted_loss(library, 14), 1, 0.35);
  EXPECT_EQ(model.samples.at(0).depth.median, 0);
  EXPECT_EQ(learn("reads.cram", 1), model);
}

TEST(TypicalDepth, PrefersTheUsualAndSaysNothingFarFromIt) {
  const TypicalDepth depth{30, 20};
  EXPECT_GT(depth.log10_preference(30, 48), 1);
  EXPECT_LT(depth.log10_preference(19, 30), -1);
  EXPECT_NEAR(depth.log10_preference(140, 200), 0, 1e-6);
  EXPECT_EQ(TypicalDepth{}.log10_preference(30, 48), 0);
}

TEST_F(Learning, TheHeaderGivesBackAnyNamesAndValues) {
  const std::array<LibraryName, 3> names = {{{"a \"b\",=<%>", ""}, {"a \"b\",=<%>", "x/y"}, {"\xc3\xa9", "z"}}};
  LearntModel model = default_model(names);
  model.libraries[1].gaps.deletion.at(3, 7) = 19;
  model.samples[1].depth = {33, 21};
  const std::string path = folder.write("old.vcf", model_header_lines(model) + "#CHROM\tPOS\tID\n");
  EXPECT_EQ(read_model(path, names), model);
  EXPECT_EQ(read_model(path, std::array{LibraryName{names[0].sample, "new"}}).libraries[0].gaps,
            model.libraries[0].gaps);
  EXPECT_THAT(error_of(Fault::kInput, [&] { read_model(path, std::array{LibraryName{"c", ""}}); }),
              HasSubstr("none of c"));
}

// The file stays as it is: it stands for those that users have stored.
TEST(StoredModels, OfVersionOneStillOpen) {
  const LearntModel model = read_model(sample_folder() / "model-1.vcf", std::array{LibraryName{"SAMPLE", ""}});
  EXPECT_EQ(model.samples.at(0).depth, (TypicalDepth{31, 18}));
  EXPECT_EQ(model.libraries.at(0).gaps.deletion.at(1, 14), 39);
  EXPECT_EQ(model.indel_priors.at(2, 8), 19);
}

using ModelOption = InSample;

TEST_F(ModelOption, ReusesTheModelOfAnyOutput) {
  const std::string body = " -O - | grep -v -e '^##plaitCommand' -e '^##plaitSettings'";
  ASSERT_EQ(run("call -L chr2:1-9 -O old.bcf; call --without fit -O plain.vcf.gz").status, 0);
  const std::string learnt = run("call" + body).out;
  EXPECT_EQ(run("call --model old.bcf" + body).out, learnt);
  const std::string reused = run("call --model plain.vcf.gz" + body).out;
  EXPECT_NE(reused, learnt);
  EXPECT_EQ(reused, run("call --without fit" + body).out);
}

TEST_F(ModelOption, DoesNotKeepTheDepthOfFewerReads) {
  const Outcome outcome =
      run("samtools view -b -s 1.5 --write-index -o half.bam reads.bam; plait call -R ref.fa -I half.bam -O half.vcf\n"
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
}

}  // namespace
}  // namespace plait::test
