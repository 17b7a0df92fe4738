#include "callers/stages/evidence.hpp"

#include <gmock/gmock.h>

#include "callers/stages/candidates.hpp"
#include "callers/stages/coverage_bins.hpp"
#include "callers/stages/sample_reads.hpp"
#include "tests/support/made_tile.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class EvidenceStage : public testing::Test, protected MadeTile {
 protected:
  std::vector<Candidate> candidates() {
    const reads::TileReads tile = load();
    const stages::EvidenceRequest request{ploidies, forced, designs};
    stages::Candidates arranged;
    arranged.arrange(
        stages::select_candidates(executor, tile, request, stages::find_observations(executor, tile, request)), 1);
    return {arranged.of(0).begin(), arranged.of(0).end()};
  }

  /// Each candidate's allele and its number of reads.
  std::vector<std::string> found() {
    std::vector<std::string> lines;
    for (const Candidate& one : candidates()) {
      const std::string allele = one.is_clip ? std::to_string(one.allele.pos) + ":clip" : to_string(one.allele);
      lines.push_back(allele + " x" + std::to_string(one.support));
    }
    return lines;
  }

  /// The greatest depth at which so many copies of a read make a candidate among reads of the reference; 0 for none.
  int max_depth_for(const TileRead& variant, int copies) {
    reads.clear();
    add(variant, copies);
    if (candidates().empty()) return 0;
    while (size_of(reads) < 100 && !candidates().empty()) add(read(1100, "60M"));
    return size_of(reads) - 1;
  }

  /// The bases and heterozygous SNPs of three bins.
  std::vector<std::pair<u32, u32>> bins() {
    const reads::TileReads tile = load();
    const auto seen = stages::find_observations(executor, tile, {ploidies, forced, designs});
    const auto all = stages::count_coverage_bins(executor, tile, designs, seen, stages::bin_count(tile.segments));
    std::vector<std::pair<u32, u32>> own;
    for (const int bin : {10, 11, 12}) {
      const model::CoverageBin counted = all[stages::bin_index(tile.segments, 0, bin)];
      own.emplace_back(counted.bases, counted.hets);
    }
    return own;
  }

  [[nodiscard]] TileRead snp(char letter = 'A', u8 quality = 30) const {
    return read(1100, "50M").with_base(1125, letter, quality);
  }

  /// Its clipped bases fit the reference nowhere.
  [[nodiscard]] TileRead clipped(int length) const {
    return read(1100, "50M" + std::to_string(length) + "S", std::string(length, 'A'));
  }

  std::vector<stages::PloidyStep> ploidies = {{0, 2}};
  std::vector<stages::ForcedEvent> forced;
  std::vector<model::Design> designs = {model::Design::kShotgun, model::Design::kTargeted};
};

TEST_F(EvidenceStage, ASnpNeedsTwoReadsAndATenthOfTheDepth) {
  EXPECT_EQ(max_depth_for(snp(), 1), 0);
  EXPECT_EQ(max_depth_for(snp(), 2), 20);
  EXPECT_EQ(max_depth_for(snp(), 5), 50);
}

TEST_F(EvidenceStage, GapsAndClipsNeedSevenPercentAndLongGapsThree) {
  EXPECT_EQ(max_depth_for(read(1100, "25M2D25M"), 1), 0);
  EXPECT_EQ(max_depth_for(read(1100, "25M2D25M"), 2), 28);
  EXPECT_EQ(max_depth_for(clipped(10), 2), 28);
  EXPECT_EQ(max_depth_for(read(1100, "25M3D25M"), 2), 66);
  EXPECT_EQ(max_depth_for(read(1100, "25M3I25M", "AAA"), 2), 66);
}

TEST_F(EvidenceStage, TheShareFollowsThePloidyAtTheSite) {
  ploidies = {{0, 1}};
  EXPECT_EQ(max_depth_for(snp(), 2), 20);
  ploidies = {{0, 2}, {125, 4}, {126, 2}};
  EXPECT_EQ(max_depth_for(snp(), 2), 40);
  ploidies = {{0, 4}, {125, 2}, {126, 4}};
  EXPECT_EQ(max_depth_for(snp(), 2), 20);
}

TEST_F(EvidenceStage, DepthIsThatOfTheReadsOverTheSiteWithTheirClips) {
  add(snp(), 2);
  add(read(1076, "50M"), 9);
  add(read(1125, "50M"), 9);
  add(read(1075, "50M"), 30);
  add(read(1126, "50M"), 30);
  EXPECT_THAT(found(), ElementsAre("1125:1>A x2"));
  add(read(1128, "3S50M", "AAA"));
  EXPECT_THAT(found(), IsEmpty());
}

TEST_F(EvidenceStage, ACohortsReadsAreGroupedBySampleInTheirOrder) {
  add(read(1100, "50M").with(&Read::sample, 2));
  add(read(1110, "50M"));
  add(read(1120, "50M").with(&Read::sample, 2));
  const stages::ReadsBySample grouped = stages::group_by_sample(executor, load(), 3);
  EXPECT_THAT(grouped.starts, ElementsAre(0, 1, 1, 3));
  EXPECT_THAT(grouped.loaded_as, ElementsAre(1, 0, 2));
  EXPECT_EQ(grouped.heads[2].pos, 1120);
}

TEST_F(EvidenceStage, ErrorsThatDisagreeAreNoAllele) {
  for (const char letter : {'A', 'C', 'T', 'N', 'N'}) add(snp(letter));
  add(read(1100, "25M1I25M", "A"));
  add(read(1100, "25M1I25M", "T"));
  add(read(1100, "50M").with_base(1126, 'A'));
  EXPECT_THAT(found(), IsEmpty());
  add(snp('T'));
  EXPECT_THAT(found(), ElementsAre("1125:1>T x2"));
}

TEST_F(EvidenceStage, AMismatchCountsFromQ13) {
  add(snp('A', 12), 5);
  EXPECT_THAT(found(), IsEmpty());
  add(snp('A', 13), 2);
  EXPECT_THAT(found(), ElementsAre("1125:1>A x2"));
}

TEST_F(EvidenceStage, CountsAllSpellingsOfAGapAsTheLeftmost) {
  plant(1125, "GTGTGTGTGT");
  for (const char* cigar : {"25M2D25M", "28M2D22M", "33M1D1D17M", "4H30=2D20="}) add(read(1100, cigar));
  add(read(1100, "35M2I15M", "GT"));
  add(read(1100, "26M2I24M", "TG"));
  EXPECT_THAT(found(), testing::UnorderedElementsAre("1125:2> x4", "1125:0>GT x2"));
}

TEST_F(EvidenceStage, ACandidateSpansTheRepeatThatItTouches) {
  const auto span_of = [&](const TileRead& variant) {
    reads = {variant, variant};
    return candidates().at(0).span;
  };
  EXPECT_EQ(span_of(snp()), (Range{1125, 1126}));
  EXPECT_EQ(span_of(read(1100, "25M2D25M")), (Range{1124, 1128}));
  plant(1125, std::string(7, 'G'));
  EXPECT_EQ(span_of(snp()), (Range{1125, 1126}));
  EXPECT_EQ(span_of(read(1100, "28M1D25M")), (Range{1124, 1133}));
  plant(1125, std::string(8, 'G'));
  EXPECT_EQ(span_of(snp()), (Range{1124, 1134}));
}

TEST_F(EvidenceStage, OneReadDoesForAGapThatCanSlideSixteenBases) {
  plant(1125, std::string(16, 'G'));
  EXPECT_EQ(max_depth_for(read(1100, "30M1D30M"), 1), 0);
  EXPECT_EQ(max_depth_for(read(1100, "30M1I30M", "G"), 1), 14);
  plant(1125, std::string(17, 'G'));
  EXPECT_EQ(max_depth_for(read(1100, "30M1D30M"), 1), 14);
}

TEST_F(EvidenceStage, AGapBehindAClipNeedsTwoReadsEvenInALongRepeat) {
  plant(1125, std::string(17, 'G'));
  const TileRead longer = read(1100, "42M10S", "G" + letters({1142, 1151}));
  add(longer);
  EXPECT_THAT(found(), IsEmpty());
  add(longer);
  EXPECT_THAT(found(), ElementsAre("1142:clip x2", "1125:0>G x2"));
}

TEST_F(EvidenceStage, TheGapBehindAClipCountsWithTheAlignedOnes) {
  add(read(1100, "30M20D20M"));
  add(read(1100, "30M12S", letters({1150, 1162})));
  // 1129 and 1149 both have C.
  EXPECT_THAT(found(), ElementsAre("1129:20> x2"));
}

TEST_F(EvidenceStage, AClipNeedsFiveBasesOfQ20) {
  add(clipped(4), 2);
  add(clipped(10).with_qualities({50, 56}, 19), 2);
  EXPECT_THAT(found(), IsEmpty());
  add(clipped(5).with_qualities({50, 55}, 20), 2);
  EXPECT_THAT(found(), ElementsAre("1150:clip x2"));
}

TEST_F(EvidenceStage, AClipHasTheLengthThatTwoReadsKeep) {
  add(clipped(8));
  add(clipped(30));
  add(clipped(20).with_qualities({62, 70}, 2));
  const auto all = candidates();
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all[0].clip_length, 12);
  EXPECT_EQ(all[0].span, (Range{1126, 1174}));
}

TEST_F(EvidenceStage, ClipsAtBothEndsOfALongEventOverlap) {
  add(clipped(10), 2);
  add(read(1240, "10S50M", std::string(10, 'A')), 2);
  ASSERT_THAT(found(), ElementsAre("1150:clip x2", "1240:clip x2"));
  EXPECT_EQ(candidates()[1].span, (Range{1150, 1264}));

  // Six alleles between them make it a diverged stretch.
  TileRead diverged = read(1170, "40M");
  for (int pos = 1180; pos < 1186; ++pos) diverged = diverged.with_base(pos, reference[pos - kOrigin + 1]);
  add(diverged, 2);
  ASSERT_EQ(candidates().size(), 8);
  EXPECT_EQ(candidates()[7].span, (Range{1216, 1264}));
}

TEST_F(EvidenceStage, AForcedSnpNeedsOneReadThatHasIt) {
  forced = {{0, Event::snp(1125, encode_base('A'))}};
  add(read(1100, "50M"), 50);
  add(snp('T'));
  EXPECT_THAT(found(), IsEmpty());
  reads.pop_back();
  add(snp('A'));
  EXPECT_THAT(found(), ElementsAre("1125:1>A x1"));
}

TEST_F(EvidenceStage, AForcedIndelNeedsOnlyAReadOverItsAnchorAndIsListedOnce) {
  forced = {{0, Event::deletion(1125, 2)}, {0, Event::deletion(1160, 1)}, {0, Event::deletion(1161, 1)}};
  add(read(1100, "60M"), 50);
  EXPECT_THAT(found(), ElementsAre("1125:2> x0", "1160:1> x0"));
  add(read(1100, "25M2D25M"));
  EXPECT_THAT(found(), ElementsAre("1125:2> x1", "1160:1> x0"));
}

TEST_F(EvidenceStage, BinsHoldTheAlignedBasesOfTrustedShotgunReads) {
  using testing::Pair;
  add(read(1070, "50M"), 2);
  add(read(1180, "10S30M", std::string(10, 'A')).with(&Read::mapq, 20));
  add(read(1100, "50M").with(&Read::mapq, 19));
  add(read(1100, "50M").with(&Read::library, 1));
  EXPECT_THAT(bins(), ElementsAre(Pair(60, 0), Pair(60, 0), Pair(10, 0)));
}

TEST_F(EvidenceStage, AHetHasThreeReadsAndFromASeventhToUnderThreeQuartersOfTheDepth) {
  const auto hets = [&](int with, int depth) {
    reads.clear();
    add(read(1100, "100M").with_base(1125, 'A'), with);
    add(read(1100, "100M"), depth - with);
    return bins()[1].second;
  };
  EXPECT_EQ(hets(2, 4), 0);
  EXPECT_EQ(hets(3, 6), 1);
  EXPECT_EQ(hets(3, 21), 1);
  EXPECT_EQ(hets(3, 22), 0);
  EXPECT_EQ(hets(9, 13), 1);
  EXPECT_EQ(hets(9, 12), 0);
}

TEST_F(EvidenceStage, CountsReadsWithoutAMappingQuality) {
  add(read(1100, "50M").with(&Read::mapq, 255), 3);
  add(read(1100, "50M"), 2);
  EXPECT_THAT(stages::count_without_mapq(executor, load()), ElementsAre(3));
}

}  // namespace
}  // namespace plait::test
