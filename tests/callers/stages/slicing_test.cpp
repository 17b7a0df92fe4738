#include "callers/stages/slicing.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/made_tile.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;

class SlicingStage : public testing::Test, protected MadeTile {
 protected:
  SlicingStage() {
    add_window({1120, 1160});
    // A base costs its quality.
    std::iota(base_costs.begin(), base_costs.end(), 0);
  }

  void add_window(Range core) {
    Window& window = windows.emplace_back();
    window.core = core;
    window.span = core.padded(5);
    window.ref = core.padded(20);
  }

  /// Slices the reads, and gives each slice's bases.
  std::vector<std::string> slice() {
    const reads::TileReads tile = load();
    windows.back().seeds = whole(seeds);
    std::size_t ref_bases = 0;
    for (const Window& window : windows) ref_bases += window.ref.length();
    sliced = stages::slice_fragments(executor, tile, {windows, seeds, gap_tables, base_costs, soft_clips},
                                     stages::select_fragments(executor, tile, windows, {}), ref_bases);
    std::vector<std::string> all;
    for (const Slice& one : sliced.batch.slices) all.push_back(decode_bases(one.bases.of(sliced.batch.columns.bases)));
    return all;
  }

  /// A slice's part of a column, as runs of "count x value".
  [[nodiscard]] std::string runs(int index, std::span<const u8> BaseColumnsView::* column) const {
    const auto values = sliced.batch.slices[index].bases.of(sliced.batch.columns.*column);
    std::string text;
    for (std::size_t first = 0, last = 0; first < values.size(); first = last) {
      while (last < values.size() && values[last] == values[first]) ++last;
      text += (first == 0 ? "" : " ") + std::to_string(last - first) + "x" + std::to_string(values[first]);
    }
    return text;
  }

  /// The first has the span 1115 to 1165, and its positions count from 1100.
  std::vector<Window> windows;
  std::vector<Event> seeds;  ///< of the last window
  std::vector<model::GapTables> gap_tables{2};
  std::array<int, model::kMaxBaseQuality + 1> base_costs{};
  bool soft_clips = true;
  stages::SlicedBatch sliced;
};

TEST_F(SlicingStage, CutsAReadToTheSpan) {
  add(read(1090, "100M").with(&Read::mapq, 37).with(&Read::flags, flag::kReverse).with(&Read::sample, 2));
  ASSERT_THAT(slice(), ElementsAre(letters({1115, 1165})));
  EXPECT_EQ(sliced.batch.slices[0].aligned, (Range{15, 65}));
  EXPECT_EQ(sliced.summaries[0].sample, 2);
  EXPECT_EQ(sliced.sources[0].offsets, (Range{25, 75}));
  EXPECT_THAT(sliced.summaries, ElementsAre(testing::FieldsAre(0, 2, 37, true, 100, testing::_)));
}

TEST_F(SlicingStage, FollowsGapsAndKeepsClipsButNotPoorEnds) {
  add(read(1100, "25M10D50M"));
  add(read(1101, "24M3I50M", "AAA"));
  add(read(1102, "48M30S", std::string(30, 'A')));
  add(read(1103, "50M").with_qualities({40, 50}, 9));
  ASSERT_THAT(slice(), ElementsAre(letters({1115, 1125}) + letters({1135, 1165}),
                                   letters({1115, 1125}) + "AAA" + letters({1125, 1165}),
                                   letters({1115, 1150}) + std::string(15, 'A'), letters({1115, 1143})));
  EXPECT_EQ(sliced.batch.slices[2].aligned, (Range{15, 50}));
  EXPECT_EQ(sliced.sources[2].reach, (Range{1115, 1165}));
  EXPECT_EQ(sliced.summaries[3].length, 40);
}

TEST_F(SlicingStage, LeavesOutSlicesUnderTenBases) {
  for (const int pos : {1074, 1075, 1155, 1156}) add(read(pos, "50M"));
  EXPECT_THAT(slice(), ElementsAre(letters({1115, 1125}), letters({1155, 1165})));
}

TEST_F(SlicingStage, GivesEachWindowItsReferenceAndItsSlices) {
  add_window({1050, 1060});
  add_window({1190, 1200});
  windows[2].ploidy = 4;
  add(read(1140, "80M"));
  add(read(1190, "50M"));
  ASSERT_THAT(slice(), ElementsAre(letters({1140, 1165}), letters({1185, 1205}), letters({1190, 1205})));
  for (const auto& [index, count] : {std::pair(0, 1), {1, 0}, {2, 2}}) {
    EXPECT_EQ(decode_bases(sliced.batch[index].ref), letters(windows[index].ref));
    EXPECT_EQ(sliced.batch[index].slices.size(), count);
  }
  EXPECT_EQ(sliced.batch[2].ploidy, 4);
  EXPECT_EQ(sliced.batch[2].slices[1].window, 2);
  EXPECT_EQ(sliced.batch[2].slices[1].aligned, (Range{20, 35}));
  EXPECT_EQ(sliced.summaries[2].fragment, 1);
}

TEST_F(SlicingStage, OfOverlappingMatesTheLeadSpeaksForTheSharedBases) {
  add_pair(read(1100, "50M"), read(1140, "50M"));
  add_pair(read(1090, "50M"), read(1130, "50M"));
  ASSERT_THAT(slice(),
              ElementsAre(letters({1115, 1150}), letters({1150, 1165}), letters({1130, 1165}), letters({1115, 1130})));
  std::vector<u32> fragments;
  for (const ReadSummary& summary : sliced.summaries) fragments.push_back(summary.fragment);
  EXPECT_THAT(fragments, ElementsAre(0, 0, 1, 1));
}

TEST_F(SlicingStage, AMateGivesNothingIfItsRestIsShortOrOutsideTheCore) {
  add_pair(read(1106, "50M"), read(1140, "50M"));
  EXPECT_THAT(slice(), ElementsAre(letters({1115, 1156})));
  windows[0].span = {1105, 1175};
  reads.clear();
  add_pair(read(1110, "50M"), read(1140, "50M"));
  EXPECT_THAT(slice(), ElementsAre(letters({1110, 1160})));
}

TEST_F(SlicingStage, AMateCorrectsTheQualitiesOfTheSharedBases) {
  // The mate is better at 1140 to 1145 and worse after. It contradicts the lead weakly at 1146, and firmly at 1148.
  const TileRead mate = read(1140, "50M").with_qualities({0, 5}, 38).with_qualities({5, 50}, 20);
  add_pair(read(1100, "50M"), mate.with_base(1146, 'A', 12).with_base(1148, 'A', 35));
  ASSERT_THAT(slice(), ElementsAre(letters({1115, 1150}), letters({1150, 1165})));
  EXPECT_EQ(runs(0, &BaseColumnsView::quals), "25x30 5x38 1x30 1x18 1x30 1x2 1x30");
  EXPECT_EQ(runs(1, &BaseColumnsView::quals), "15x20");
}

TEST_F(SlicingStage, AMateWithAGapCorrectsNothing) {
  add_pair(read(1100, "50M"), read(1140, "5M1D45M").with_qualities({0, 50}, 38));
  ASSERT_EQ(slice().size(), 2);
  EXPECT_EQ(runs(0, &BaseColumnsView::quals), "35x30");
}

TEST_F(SlicingStage, HoldsQualitiesFromTwoToFortyAndSumsTheirCosts) {
  add(read(1120, "20M").with_qualities({2, 5}, 0).with_qualities({10, 14}, 93).with_qualities({14, 15}, 39));
  ASSERT_EQ(slice().size(), 1);
  EXPECT_EQ(runs(0, &BaseColumnsView::quals), "2x30 3x2 5x30 4x40 1x39 5x30");
  EXPECT_THAT(sliced.costs, ElementsAre((12 * 30) + (3 * 2) + (4 * 40) + 39));
}

TEST_F(SlicingStage, BasesInARepeatTakeTheGapPenaltiesOfTheirLibrary) {
  plant(1125, std::string(10, 'G'));
  for (const int library : {0, 1}) {
    gap_tables[library].insertion.at(1, 10) = 25 + library;
    gap_tables[library].deletion.at(1, 10) = 20 + library;
    gap_tables[library].extension[0] = 5 + library;
  }
  add(read(1100, "50M"));
  add(read(1100, "50M").with(&Read::library, 1));
  add(read(1100, "25M2I25M", "GG"));
  add(read(1100, "25M3D22M"));
  add(read(1132, "18M"));
  ASSERT_EQ(slice().size(), 5);
  EXPECT_EQ(runs(0, &BaseColumnsView::insertion_quals), "10x45 10x25 15x45");
  EXPECT_EQ(runs(0, &BaseColumnsView::deletion_quals), "10x45 10x20 15x45");
  EXPECT_EQ(runs(0, &BaseColumnsView::extension_quals), "10x10 10x5 15x10");
  EXPECT_EQ(runs(1, &BaseColumnsView::deletion_quals), "10x45 10x21 15x45");
  EXPECT_EQ(runs(2, &BaseColumnsView::deletion_quals), "10x45 12x20 15x45");
  EXPECT_EQ(runs(3, &BaseColumnsView::deletion_quals), "10x45 7x20 15x45");
  // It is the reference's repeat that counts, however little of it the read has.
  EXPECT_EQ(runs(4, &BaseColumnsView::deletion_quals), "3x20 15x45");
}

TEST_F(SlicingStage, MarksTheSeedsThatAnAlignmentShowsInAnySpelling) {
  plant(1125, std::string(10, 'G'));
  seeds = {Event::snp(22, encode_base('C')), Event::snp(22, encode_base('G')), Event::deletion(25, 1),
           Event::deletion(25, 2)};
  add(read(1100, "60M"));
  add(read(1100, "60M").with_base(1122, 'G'));
  add(read(1100, "31M2D30M"));
  add(read(1100, "34M1D30M").with_base(1122, 'C'));
  ASSERT_EQ(slice().size(), 4);
  std::vector<u64> shown;
  for (const Slice& one : sliced.batch.slices) shown.push_back(one.shown_seeds);
  EXPECT_THAT(shown, ElementsAre(0b0000, 0b0010, 0b1000, 0b0101));
}

TEST_F(SlicingStage, AClippedPrimerComesBackOnlyForAnIndelRightAfterIt) {
  add(read(1130, "12S30M", letters({1118, 1130})));
  EXPECT_THAT(slice(), ElementsAre(letters({1130, 1160})));
  seeds = {Event::snp(30, encode_base('G')), Event::deletion(40, 1)};
  EXPECT_THAT(slice(), ElementsAre(letters({1130, 1160})));
  seeds = {Event::deletion(30, 1)};
  EXPECT_THAT(slice(), ElementsAre(letters({1118, 1160})));
  soft_clips = false;
  EXPECT_THAT(slice(), ElementsAre(letters({1130, 1160})));
}

TEST_F(SlicingStage, APrimerAtTheRightEndComesBackForAnIndelRightBeforeIt) {
  add(read(1120, "30M12S", letters({1150, 1162})).with(&Read::flags, flag::kReverse));
  EXPECT_THAT(slice(), ElementsAre(letters({1120, 1150})));
  seeds = {Event::deletion(49, 1)};
  EXPECT_THAT(slice(), ElementsAre(letters({1120, 1162})));
}

}  // namespace
}  // namespace plait::test
