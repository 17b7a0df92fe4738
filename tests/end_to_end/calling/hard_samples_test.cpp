// Samples, libraries and aligners that are unlike a human genome at 30x from BWA. Each is drawn with several seeds, and
// every genotype must be the planted one.

#include <gmock/gmock.h>

#include "tests/support/comparing.hpp"
#include "tests/support/planting.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

/// The parameters are a device and a seed.
class HardSamples : public Calls, public testing::WithParamInterface<std::tuple<const char*, int>> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_DEVICE(device);
    random = Random(std::get<int>(GetParam()));
    contig.bases = random.bases(12'000);
  }

  void TearDown() override {
    if (device == "gpu" && !IsSkipped()) expect_same_on_gpu();
  }

  void expect_planted() {
    if (data.contigs.empty()) data.add(random, contig, library);
    EXPECT_EQ(passing(call(data, options)), planted(data));
  }

  /// For variants that are dense enough to have more than one spelling.
  void expect_planted_haplotypes() {
    data.add(random, contig, library);
    data.write(folder.path());
    const compare::Counts counts = totals(call_and_score(folder.path(), options));
    EXPECT_EQ(counts.truth_tp.all, contig.variants.size());
    EXPECT_EQ(counts.errors(), 0);
  }

  /// On the chromosomes of `copies`, from `least` to `most` bases apart.
  void plant_snps(Range range, int least, int most, unsigned copies) {
    for (int pos = range.begin; pos < range.end; pos += random.between(least, most))
      contig.variants.push_back(snp(pos, copies));
  }

  [[nodiscard]] int mismatches_of(const SimulatedRead& read) const {
    int mismatches = 0;
    for (int offset = 0; offset < size_of(read.bases); ++offset)
      mismatches += read.bases[offset] != contig.bases[read.pos + offset] ? 1 : 0;
    return mismatches;
  }

  std::string device = std::get<const char*>(GetParam());
  TemporaryFolder folder;
};

INSTANTIATE_TEST_SUITE_P(Cpu, HardSamples, testing::Combine(testing::Values("cpu"), testing::Values(1, 2, 3)));
INSTANTIATE_TEST_SUITE_P(Gpu, HardSamples, testing::Combine(testing::Values("gpu"), testing::Values(1)));

TEST_P(HardSamples, OneHaplotypeThatIsFivePercentDiverged) {
  library.depth = 40;
  plant_snps({4000, 7000}, 2, 38, 1);
  expect_planted_haplotypes();
}

TEST_P(HardSamples, AGenomeThatIsDivergedThroughout) {
  for (int pos = 300; pos < 11'700; pos += random.between(2, 30))
    contig.variants.push_back(snp(pos, random.between(1, 3)));
  expect_planted_haplotypes();
}

TEST_P(HardSamples, ClustersOfSnpsAtLowDepth) {
  library.depth = 20;
  for (int begin = 1000; begin < 11'000; begin += 2000) plant_snps({begin, begin + 200}, 4, 16, 1);
  expect_planted_haplotypes();
}

TEST_P(HardSamples, HetsInAThirdOrTwoThirdsOfDeepReads) {
  library.ploidy = 3;
  library.depth = 250;
  contig.bases.resize(5000);
  for (const unsigned copies : {0b001U, 0b101U}) {
    contig.variants.clear();
    data = {};
    plant_snps({500, 4500}, 300, 600, copies);
    expect_planted();
  }
}

TEST_P(HardSamples, HetsBesideAContaminantsSnps) {
  library.depth = 150;
  contig.bases.resize(5000);
  Paralogue& contaminant = library.paralogues.emplace_back(Paralogue{{0, 5000}, {}, 16, 60});
  plant_snps({500, 4500}, 400, 600, 1);
  for (const PlantedVariant& own : contig.variants) contaminant.variants.push_back(snp(own.pos + 25, 1));
  expect_planted();
}

TEST_P(HardSamples, MappingQualitiesThatFallWithMismatchesAsBowtie2s) {
  plant_snps({3000, 8000}, 5, 95, 1);
  data.add(random, contig, library);
  constexpr std::array kByMismatches = {42, 42, 42, 40, 40, 24, 24, 23};
  for (SimulatedRead& read : data.reads) read.mapq = kByMismatches[std::min(7, mismatches_of(read))];
  expect_planted();
}

TEST_P(HardSamples, ReadsWithoutAMappingQualityAreUsedAndMentionedOnce) {
  contig.variants = {snp(1000, 1), snp(9000, 3)};
  data.add(random, contig, library);
  for (SimulatedRead& read : data.reads) read.mapq = 255;
  data.write(folder.path());
  const Outcome outcome = shell("cd " + folder.path().string() +
                                "; plait call -R ref.fa -I reads.bam -O calls.vcf --tile-size 1000 --device " + device);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(passing(read_records(folder / "calls.vcf")), planted(data));
  EXPECT_THAT(split(outcome.err, '\n'), testing::Contains(testing::HasSubstr("MAPQ 255")).Times(1));
}

TEST_P(HardSamples, DuplicationsThatAreLongerThanAReadHaveTheirGenotypes) {
  library.depth = 60;
  library.max_gap = 20;
  for (const auto& [pos, copies] : {std::pair(3000, 1U), {6000, 3U}, {9000, 2U}})
    contig.variants.push_back(insertion(pos, contig.bases.substr(pos, 154), copies));
  expect_planted();
}

TEST_P(HardSamples, AMinisatelliteLosesAUnitThatOnlyClipsShow) {
  library.depth = 40;
  library.max_gap = 20;
  contig.bases.replace(5000, 108, tandem(random.bases(36), 108));
  contig.variants = {deletion(5000, 36, 1)};
  expect_planted();
}

TEST_P(HardSamples, IndelsThatAreClippedAtAnAmpliconsEnds) {
  library.depth = 200;
  library.amplicons = {{1000, 1250}, {3000, 3250}, {5000, 5250}};
  contig.variants = {deletion(1235, 9, 1), deletion(3006, 9, 2), insertion(5243, "GA", 1)};
  expect_planted();
}

TEST_P(HardSamples, ClippedPrimersHideNeitherASnpUnderThemNorAnIndelAfterThem) {
  library.depth = 100;
  library.primer_length = 24;
  library.amplicons = {{1000, 1260}, {1180, 1440}, {3000, 3260}, {3180, 3440}, {5000, 5260}};
  contig.variants = {snp(1190, 3), snp(3250, 3), deletion(5024, 3, 1)};
  expect_planted();
}

TEST_P(HardSamples, RadLociOfAFewPairs) {
  library.depth = 6;
  library.errors = false;
  for (int begin = 500; begin < 11'000; begin += 500) {
    library.amplicons.push_back({begin, begin + 300});
    contig.variants.push_back(snp(begin + random.between(20, 130), random.between(1, 3)));
  }
  expect_planted();
}

TEST_P(HardSamples, LinkedErrorsOfOneStrand) {
  library.depth = 60;
  contig.variants = {snp(2000, 1), snp(6100, 2)};
  data.add(random, contig, library);
  const std::array errors = {snp(6000, 1), snp(6004, 1), snp(6009, 1)};
  for (SimulatedRead& read : data.reads) {
    if ((read.flags & 16) != 0 || !random.chance(0.8)) continue;
    for (const PlantedVariant& error : errors) {
      if (!Range{0, size_of(read.bases)}.contains(error.pos - read.pos)) continue;
      read.bases[error.pos - read.pos] = error.added[0];
      read.quals[error.pos - read.pos] = '!' + 20;
    }
  }
  const Lines records = call(data);
  EXPECT_EQ(passing(records), planted(data));
  EXPECT_THAT(filtered(records), testing::ElementsAre("6001 SharedError", "6005 SharedError", "6010 SharedError"));
}

TEST_P(HardSamples, SnpsAtTheStartOfPolyAInDeepReadsThatSlip) {
  library.depth = 300;
  library.stutter = 0.008;
  contig.bases.resize(4000);
  for (int pos = 600; pos < 3600; pos += 600) {
    contig.bases.replace(pos - 1, 29, "C" + std::string(27, 'A') + "T");
    contig.variants.push_back({pos, 1, "G", static_cast<unsigned>(random.between(1, 3))});
  }
  expect_planted();
}

TEST_P(HardSamples, MoreReadsNeverLoseACallOrMakeItHomozygous) {
  // One allele has two fifths of the reads, and a twentieth show a third haplotype.
  library.ploidy = 5;
  contig.bases.resize(2500);
  contig.variants = {snp(500, 0b00101), deletion(1000, 4, 0b11100), snp(1500, 0b11010), snp(1520, 0b00101)};
  const std::vector others = {snp(510, 1), snp(1020, 1), snp(1510, 1)};
  for (const double depth : {80, 200, 500, 1200}) {
    SCOPED_TRACE(depth);
    library.depth = depth;
    library.paralogues = {{{0, 2500}, others, depth / 20, 60}};
    data = {};
    expect_planted();
  }
}

}  // namespace
}  // namespace plait::test
