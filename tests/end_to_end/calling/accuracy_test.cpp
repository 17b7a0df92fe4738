// Errors against truth sets may not rise, and each part of the model must earn its place.
// A change that lowers a count lowers it here and in docs/accuracy.md.

#include <map>

#include "tests/support/comparing.hpp"

namespace plait::test {
namespace {

u64 errors_on(const fs::path& set, std::optional<model::Part> without = {}) {
  options::CallOptions options;
  if (without) options.parts.switch_off(*without);
  return totals(call_and_score(set, options)).errors();
}

TEST(Accuracy, OnRealReads) {
  SKIP_WITHOUT_REAL_DATA();
  for (const auto& [set, most] :
       {std::pair("hg002-hiseq", 0), {"na12878-platinum", 0}, {"hg002-hiseqx", 8}, {"na12878-7x", 43}}) {
    EXPECT_LE(errors_on(real_data_folder() / set), most) << set;
  }
  // Its truth is incomplete, so false positives mean nothing.
  const eval::Evaluation novaseq = call_and_score(real_data_folder() / "na12878-novaseq");
  EXPECT_LE(totals(novaseq).truth_fn.all, 2);
  EXPECT_EQ(novaseq.tally.of(compare::kAll, compare::kSnp, 0).truth_fn.all, 0) << "the misses have filtered records";
}

// Forward reads lose their phase in the C tract at 303 to 315, and the molecules differ in its length.
TEST(Accuracy, DeepMitochondrialReadsGiveOnlyTheHomoplasmicVariants) {
  SKIP_WITHOUT_REAL_DATA();
  EXPECT_EQ(passing(call(options_for(real_data_folder() / "mito-deep"))),
            (Lines{"152 T C 1/1", "263 A G 1/1", "309 C CCT 1/1", "310 T C 1/1", "750 A G 1/1"}));
}

TEST(Accuracy, OnTheSimulatedSet) {
  if (simulated_data_folder().empty()) GTEST_SKIP() << "PLAIT_SIMULATED_DATA does not name the simulated 2 Mb set";
  const compare::Counts counts = totals(call_and_score(simulated_data_folder()));
  ASSERT_EQ(counts.truth().all, 3126);
  EXPECT_LE(counts.errors(), 1);
}

bool fails_hard_filters(const Record& record) {
  const auto value = [&](const char* key) { return record.info(key).empty() ? NAN : std::stod(record.info(key)); };
  return value("QD") < 2 || value("FS") > 30 || value("SOR") > 3 || value("MQ") < 40 || value("MQRankSum") < -3 ||
         value("ReadPosRankSum") < -3 || value("BaseQRankSum") < -3;
}

TEST(Accuracy, GatksHardFiltersDecideAsTheyDoOnItsOwnCalls) {
  SKIP_WITHOUT_REAL_DATA();
  const fs::path set = real_data_folder() / "na12878-platinum";
  const auto site_of = [](const Record& record) {
    return record.column(1) + record.column(3) + ">" + record.column(4);
  };
  std::map<std::string, bool> gatk;
  for (const std::string& line : read_records(set / "gatk.vcf.gz"))
    gatk[site_of(Record(line))] = fails_hard_filters(Record(line));
  int shared = 0;
  int same = 0;
  for (const std::string& line : call(options_for(set))) {
    const Record record(line);
    if (!gatk.contains(site_of(record))) continue;
    ++shared;
    same += gatk[site_of(record)] == fails_hard_filters(record) ? 1 : 0;
  }
  EXPECT_GT(shared, 200);
  EXPECT_GE(same, 0.97 * shared);
}

class Libraries : public testing::Test {
 protected:
  Libraries() { contig.variants = random_variants(random, contig.bases, 500); }

  void write() {
    DataSet data;
    data.add(random, contig, library);
    data.write(folder.path());
  }

  Random random{4};
  SimulatedContig contig{"c", random_reference(random, 150'000), {}};
  Library library;
  TemporaryFolder folder;
};

TEST_F(Libraries, WithSlippageNeedRepeatsAndTheFit) {
  library.stutter = 0.012;
  write();
  const u64 errors = errors_on(folder.path());
  EXPECT_LT(errors, errors_on(folder.path(), model::Part::kFit));
  EXPECT_LT(errors_on(folder.path(), model::Part::kFit), errors_on(folder.path(), model::Part::kRepeats));
}

TEST_F(Libraries, WithUnflaggedCopiesNeedThemMerged) {
  library.depth = 15;
  library.copies = 0.5;
  library.damage = 0.1;
  write();
  EXPECT_LT(3 * errors_on(folder.path()), errors_on(folder.path(), model::Part::kPcrDuplicates));
}

TEST_F(Libraries, WithReadsFromElsewhereNeedThatExplanation) {
  for (int begin = 2000; begin < 148'000; begin += 7000) {
    Paralogue& paralogue =
        library.paralogues.emplace_back(Paralogue{{begin, begin + 1000}, {}, 14, random.between(25, 45)});
    for (int pos = begin + 200; pos < begin + 800; pos += random.between(50, 300))
      paralogue.variants.push_back({pos, 1, {random.other_base(contig.bases[pos])}});
  }
  write();
  EXPECT_LT(2 * errors_on(folder.path()), errors_on(folder.path(), model::Part::kForeignReads));
}

TEST_F(Libraries, WithPoorlyMappedReadsNeedThemWeighed) {
  DataSet data;
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) read.mapq = read.pos % 10'000 < 1500 ? 15 : 60;
  data.write(folder.path());
  EXPECT_LT(3 * errors_on(folder.path()), errors_on(folder.path(), model::Part::kMappingQuality));
}

TEST(Accuracy, RealReadsNeedTheArtefactsOfStrandsAndEnds) {
  SKIP_WITHOUT_REAL_DATA();
  const fs::path set = real_data_folder() / "na12878-platinum";
  EXPECT_LT(errors_on(set), errors_on(set, model::Part::kSharedErrors));
}

TEST_F(Libraries, OfEveryReadLengthAndDepthWorkWithNoFlag) {
  contig.bases.resize(40'000);
  contig.variants = random_variants(random, contig.bases, 300);
  // At 7x a chromosome often has under two reads.
  for (const auto& [length, depth, percent] : {std::tuple(100, 30, 2), {250, 30, 2}, {150, 100, 0}, {100, 7, 30}}) {
    library.read_length = length;
    library.depth = depth;
    library.stutter = 0.002;
    write();
    EXPECT_LE(100 * errors_on(folder.path()), percent * contig.variants.size()) << length << " bases, " << depth << "x";
  }
}

TEST_F(Libraries, OfAnExomeLoseNothingToTheirUnevenDepth) {
  std::string bed;
  for (int begin = 1000; begin < 148'000; begin += random.between(1000, 3000)) {
    library.targets.push_back({begin, begin + random.between(100, 400)});
    bed += "c\t" + std::to_string(begin) + "\t" + std::to_string(library.targets.back().end) + "\n";
  }
  library.depth = 200;
  library.stutter = 0.004;
  library.min_fragment = 150;
  library.max_fragment = 300;
  write();
  folder.write("confident.bed", bed);
  const compare::Counts counts = totals(call_and_score(folder.path()));
  EXPECT_GT(counts.truth().all, 30);
  EXPECT_EQ(counts.errors(), 0);
}

}  // namespace
}  // namespace plait::test
