#include "callers/gvcf/ref_confidence.hpp"

#include <gmock/gmock.h>

#include "callers/gvcf/ref_blocks.hpp"
#include "callers/gvcf/ref_counts.hpp"
#include "tests/support/made_tile.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class RefCounting : public testing::Test, protected MadeTile {
 protected:
  /// The runs of one count that are not 0, as "begin-end:count".
  std::string counted(int RefConfidenceCounts::* field) {
    const reads::TileReads tile = load();
    const auto seen = gvcf::count_ref_positions(executor, tile, gvcf::find_repeats(executor, tile), tile.segments[0],
                                                {0, range, contamination});
    EXPECT_EQ(size_of(seen), range.length());
    std::string text;
    for (int first = 0, last = 0; first < size_of(seen); first = last) {
      while (last < size_of(seen) && seen[last].*field == seen[first].*field) ++last;
      if (seen[first].*field == 0) continue;
      text += (text.empty() ? "" : " ") + std::to_string(range.begin + first) + "-" +
              std::to_string(range.begin + last) + ":" + std::to_string(seen[first].*field);
    }
    return text;
  }

  std::string depth() { return counted(&RefConfidenceCounts::depth); }
  std::string agree() { return counted(&RefConfidenceCounts::agree); }
  std::string against() { return counted(&RefConfidenceCounts::against); }
  std::string weight() { return counted(&RefConfidenceCounts::weight); }

  Range range{1050, 1300};
  double contamination = 0;
};

TEST_F(RefCounting, AReadAgreesExceptWithinFiveBasesOfItsEnds) {
  add(read(1100, "50M"));
  add(read(1130, "50M"), 2);
  EXPECT_EQ(depth(), "1100-1130:1 1130-1150:3 1150-1180:2");
  EXPECT_EQ(agree(), "1105-1135:1 1135-1145:3 1145-1175:2");
  EXPECT_EQ(against(), "");
  range = {1140, 1148};
  EXPECT_EQ(agree(), "1140-1145:3 1145-1148:2");
}

TEST_F(RefCounting, PoorEndsDoNotCountAndTheEndOfTheReferenceHidesNoIndel) {
  add(read(1100, "50M").with_qualities({40, 50}, 2));
  add(read(1250, "50M"));
  EXPECT_EQ(depth(), "1100-1140:1 1250-1300:1");
  EXPECT_EQ(agree(), "1105-1135:1 1255-1300:1");
}

TEST_F(RefCounting, AMismatchWeighsItsQualityPlusFiveUpToFortyFive) {
  add(read(1100, "50M").with_base(1102, 'A', 13).with_base(1125, 'A', 30).with_base(1130, 'C', 41));
  EXPECT_EQ(depth(), "1100-1150:1");
  EXPECT_EQ(agree(), "1105-1125:1 1126-1130:1 1131-1145:1");
  EXPECT_EQ(against(), "1102-1103:1 1125-1126:1 1130-1131:1");
  EXPECT_EQ(weight(), "1102-1103:18 1125-1126:35 1130-1131:45");
  // A contaminant's allele is then in one read of a hundred.
  contamination = 0.02;
  EXPECT_EQ(weight(), "1102-1103:18 1125-1126:20 1130-1131:20");
}

TEST_F(RefCounting, PoorBasesAndNsTakeNoSide) {
  plant(1140, "N");
  const TileRead poor = read(1100, "50M").with_qualities({10, 11}, 9).with_qualities({17, 18}, 10);
  add(poor.with_base(1125, 'A', 12).with_base(1130, 'N'));
  EXPECT_EQ(agree(), "1105-1110:1 1111-1125:1 1126-1130:1 1131-1140:1 1141-1145:1");
  EXPECT_EQ(against(), "");
}

TEST_F(RefCounting, AReadUnderMapq20NeverAgreesAndWeighsNoMoreThanItsMapq) {
  const TileRead varied = read(1100, "35M1D14M").with_base(1125, 'A');
  reads = {varied.with(&Read::mapq, 19)};
  EXPECT_EQ(depth(), "1100-1150:1");
  EXPECT_EQ(agree(), "");
  EXPECT_EQ(weight(), "1125-1126:19 1134-1136:19");
  reads = {varied.with(&Read::mapq, 20)};
  EXPECT_EQ(agree(), "1105-1125:1 1126-1134:1 1136-1145:1");
}

TEST_F(RefCounting, AGapSpeaksAgainstItsAnchorAndTheDeletedBases) {
  reads = {read(1100, "25M2D23M")};
  EXPECT_EQ(depth(), "1100-1150:1");
  EXPECT_EQ(agree(), "1105-1124:1 1127-1145:1");
  EXPECT_EQ(weight(), "1124-1127:20");
  reads = {read(1100, "25M2I25M", "AA")};
  EXPECT_EQ(agree(), "1105-1124:1 1125-1145:1");
  EXPECT_EQ(weight(), "1124-1125:20");
  // A mismatch on the anchor does not make the count negative.
  reads[0] = reads[0].with_base(1124, 'T');
  EXPECT_EQ(agree(), "1105-1124:1 1125-1145:1");
}

TEST_F(RefCounting, AGapInARepeatIsAnchoredBeforeTheRepeat) {
  plant(1125, std::string(10, 'G'));
  add(read(1100, "32M1I20M", "G"));
  EXPECT_EQ(against(), "1124-1125:1");
}

TEST_F(RefCounting, ATrustedClipSpeaksAgainstTheBasesBesideIt) {
  reads = {read(1100, "5S50M5S", "AAAAAAAAAA")};
  EXPECT_EQ(depth(), "1100-1150:1");
  EXPECT_EQ(agree(), "1105-1145:1");
  EXPECT_EQ(weight(), "1099-1105:20 1145-1151:20");
  reads = {read(1100, "4S50M5S", "AAAAAAAAA").with_qualities({58, 59}, 19)};
  EXPECT_EQ(against(), "");
}

TEST_F(RefCounting, AReadAgreesInARepeatOnlyIfItPassesBothEnds) {
  plant(1125, std::string(10, 'G'));
  reads = {read(1100, "39M")};
  EXPECT_EQ(agree(), "1105-1124:1");
  reads = {read(1100, "40M")};
  EXPECT_EQ(agree(), "1105-1135:1");
  reads = {read(1119, "41M")};
  EXPECT_EQ(agree(), "1124-1155:1");
  reads = {read(1120, "40M")};
  EXPECT_EQ(agree(), "1135-1155:1");
}

TEST_F(RefCounting, ARepeatMayHaveALongUnit) {
  // Two copies of 20 bases, from 1105 to 1145.
  plant(1125, letters({1105, 1125}));
  add(read(1070, "70M"));
  EXPECT_EQ(agree(), "1075-1104:1");
}

TEST_F(RefCounting, OverlappingMatesCountOnce) {
  add_pair(read(1100, "50M"), read(1120, "50M"));
  EXPECT_EQ(depth(), "1100-1170:1");
  EXPECT_EQ(agree(), "1105-1165:1");
  for (TileRead& mate : reads) mate = mate.with_base(1122, 'C').with_base(1130, 'C');
  EXPECT_EQ(agree(), "1105-1122:1 1123-1130:1 1131-1165:1");
  EXPECT_EQ(against(), "1122-1123:1 1130-1131:1");
}

TEST_F(RefCounting, MatesWithOneStartCountOnceAndThoseApartBothCount) {
  add_pair(read(1100, "50M"), read(1100, "50M"));
  add_pair(read(1160, "40M"), read(1220, "40M"));
  EXPECT_EQ(depth(), "1100-1150:1 1160-1200:1 1220-1260:1");
  EXPECT_EQ(agree(), "1105-1145:1 1165-1195:1 1225-1255:1");
}

SampleCall reference_call(int ploidy, const RefConfidenceCounts& seen) {
  SampleCall call;
  gvcf::RefConfidence::of(ploidy).call(seen, call);
  return call;
}

TEST(RefCalls, EachFragmentCostsAGenotypeItsShareOfOtherCopies) {
  const RefConfidenceCounts seen{.depth = 12, .agree = 10};
  const SampleCall diploid = reference_call(2, seen);
  EXPECT_THAT(diploid.genotype, ElementsAre(0, 0));
  EXPECT_THAT(diploid.likelihoods, ElementsAre(0, 30, 200));
  EXPECT_EQ(diploid.quality, 30);
  EXPECT_EQ(diploid.depth, 12);
  EXPECT_THAT(diploid.allele_depths, ElementsAre(10, 0));

  // Ten times -10 log10 of 3/4, 1/2 and 1/4.
  EXPECT_THAT(reference_call(4, seen).likelihoods, ElementsAre(0, 13, 30, 60, 200));
  EXPECT_EQ(reference_call(4, seen).quality, 13);
  EXPECT_THAT(reference_call(1, seen).likelihoods, ElementsAre(0, 200));
  EXPECT_EQ(reference_call(1, seen).quality, 99);
}

TEST(RefCalls, AFragmentAgainstTheReferenceTakesItsWeightOff) {
  // 21 fragments at 3.01 for a heterozygote, and 20 at 20 for a homozygote.
  const SampleCall call = reference_call(2, {.depth = 21, .agree = 20, .against = 1, .weight = 35});
  EXPECT_THAT(call.likelihoods, ElementsAre(0, 63 - 35, 400 - 35));
  EXPECT_EQ(call.quality, 28);
}

TEST(RefCalls, MoreOtherCopiesAreNeverLikelierThanFewer) {
  // Alone, two copies of four would cost 3 x 3.01 - 5 = 4.
  const SampleCall call = reference_call(4, {.depth = 3, .agree = 1, .against = 2, .weight = 5});
  EXPECT_THAT(call.likelihoods, ElementsAre(0, 8, 8, 8, 15));
}

TEST(RefCalls, ThereIsNoCallWithoutQualityOrChromosomes) {
  for (const RefConfidenceCounts seen : {RefConfidenceCounts{}, {.depth = 6, .agree = 5, .against = 1, .weight = 35}}) {
    const SampleCall call = reference_call(2, seen);
    EXPECT_THAT(call.genotype, testing::IsEmpty());
    EXPECT_THAT(call.likelihoods, ElementsAre(0, 0, 0));
    EXPECT_EQ(call.quality, 0);
  }
  const SampleCall absent = reference_call(0, {.depth = 10, .agree = 10});
  EXPECT_THAT(absent.genotype, testing::IsEmpty());
  EXPECT_THAT(absent.likelihoods, ElementsAre(0, 0));
}

TEST(RefBands, StartAtTheirBounds) {
  const auto bands_at = [](const gvcf::GqBands& bands, std::vector<int> qualities) {
    for (int& quality : qualities) quality = bands.table()[quality];
    return qualities;
  };
  const gvcf::GqBands own({20, 60});
  EXPECT_THAT(own.bounds(), ElementsAre(0, 20, 60, 100));
  EXPECT_THAT(bands_at(own, {0, 19, 20, 59, 60, 99}), ElementsAre(0, 0, 1, 1, 2, 2));
  EXPECT_THAT(gvcf::GqBands({20, 100}).bounds(), ElementsAre(0, 20, 100));
  EXPECT_THAT(bands_at(gvcf::GqBands(), {0, 1, 59, 60, 69, 70, 80, 90, 98, 99}),
              ElementsAre(0, 1, 59, 60, 60, 61, 62, 63, 63, 64));
}

class RefBlocking : public testing::Test, protected MadeTile {
 protected:
  /// `seen` starts at the first piece. Bands start at GQ 20 and 60.
  std::span<const gvcf::RefBlock> blocks(const std::vector<RefConfidenceCounts>& seen,
                                         const std::vector<gvcf::RefBlockSpan>& pieces, bool each_base = false) {
    return gvcf::find_ref_blocks(executor, seen, {0, pieces, gvcf::GqBands({20, 60}).table(), each_base});
  }

  static gvcf::RefBlockSpan piece(Range range, int ploidy = 2) {
    return {range, gvcf::RefConfidence::of(ploidy).one_copy()};
  }

  static std::vector<int> lengths(std::span<const gvcf::RefBlock> blocks) {
    std::vector<int> all;
    for (const gvcf::RefBlock& block : blocks) all.push_back(block.length);
    return all;
  }
};

TEST_F(RefBlocking, ABlockHoldsOneBandWithItsMeanAndLeastDepthAndFirstWeakestPosition) {
  // GQ 18, then 57, 21, 21 and 27, then 60.
  const auto found = blocks({{6, 6}, {19, 19}, {12, 7}, {11, 7}, {9, 9}, {20, 20}}, {piece({500, 506})});
  EXPECT_THAT(found, ElementsAre(FieldsAre(1, 6, 6, FieldsAre(6, 6, 0, 0)), FieldsAre(4, 13, 9, FieldsAre(12, 7, 0, 0)),
                                 FieldsAre(1, 20, 20, FieldsAre(20, 20, 0, 0))));
}

TEST_F(RefBlocking, PositionsWithoutReadsWithoutACallAndWithAWeakCallStayApart) {
  const auto found = blocks({{0, 0}, {0, 0}, {2, 0}, {6, 0}, {1, 0}, {1, 1}}, {piece({500, 506})});
  EXPECT_THAT(lengths(found), ElementsAre(2, 3, 1));
}

TEST_F(RefBlocking, NoCallsStayApartWhereTheWeightAgainstTheReferenceChanges) {
  const auto found = blocks({{2, 0}, {6, 5, 1, 35}, {5, 4, 1, 35}, {6, 5, 1, 40}, {1, 0}}, {piece({500, 505})});
  EXPECT_THAT(lengths(found), ElementsAre(1, 2, 1, 1));
}

TEST_F(RefBlocking, EachPieceHasItsOwnBlocksAndPloidy) {
  // One and two fragments give a diploid GQ 3 and 6, and a haploid 20 and 40. Three give 9 and 60.
  const std::vector<RefConfidenceCounts> seen = {{1, 1}, {2, 2}, {3, 3}, {3, 3}, {50, 50}, {1, 1}, {2, 2}, {3, 3}};
  const std::vector pieces = {piece({500, 503}), piece({503, 504}), piece({505, 508}, 1)};
  EXPECT_THAT(lengths(blocks(seen, pieces)), ElementsAre(3, 1, 2, 1));
  std::vector<int> depths;
  for (const gvcf::RefBlock& block : blocks(seen, pieces, true)) depths.push_back(block.min_depth);
  EXPECT_THAT(depths, ElementsAre(1, 2, 3, 3, 1, 2, 3));
}

TEST(RefBlocks, KeepAFragmentAgainstTheReferenceAtItsOwnPosition) {
  const std::vector<RefConfidenceCounts> counts = {{3, 0, 0, 0}, {4, 0, 0, 0}, {4, 3, 1, 35}, {4, 0, 0, 0}};
  const gvcf::GqBands bands;
  const gvcf::AltCopiesCost called = gvcf::RefConfidence::of(2).one_copy();
  EXPECT_EQ(gvcf::first_ref_block(counts, called, bands.table()).length, 2);
  EXPECT_EQ(gvcf::first_ref_block(std::span(counts).subspan(2), called, bands.table()).length, 1);
  EXPECT_EQ(gvcf::first_ref_block(counts, {}, bands.table()).length, 4);
}

}  // namespace
}  // namespace plait::test
