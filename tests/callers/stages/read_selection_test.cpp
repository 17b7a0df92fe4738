#include "callers/stages/read_selection.hpp"

#include <gmock/gmock.h>

#include "tests/support/made_tile.hpp"
#include "tests/support/random.hpp"

namespace plait::test {
namespace {

using testing::ElementsAre;

class SelectionStage : public testing::Test, protected MadeTile {
 protected:
  SelectionStage() { windows[0].core = {1120, 1160}; }

  /// A window's fragments in order, as "name@lead" or "name@lead+mate" with the reads' positions.
  std::vector<std::string> selected(int window = 0) {
    const reads::TileReads tile = load();
    const stages::Selection selection = stages::select_fragments(executor, tile, windows, rules, designs);
    left_out = selection.left_out[window];
    std::vector<std::string> lines;
    for (u32 slot = selection.starts[window]; slot < selection.starts[window + 1]; ++slot) {
      const stages::SelectedFragment fragment = selection.slots[slot];
      if (fragment.lead == stages::kNoRead) continue;
      const Read lead = tile[fragment.lead];
      lines.push_back(std::to_string(lead.name_hash) + "@" + std::to_string(lead.pos));
      if (fragment.mate != stages::kNoRead) lines.back() += "+" + std::to_string(tile[fragment.mate].pos);
    }
    return lines;
  }

  [[nodiscard]] TileRead named(u64 name, int pos, const std::string& cigar = "50M") const {
    return read(pos, cigar).with(&Read::name_hash, name);
  }

  std::vector<Window> windows{1};
  reads::ReadRules rules;
  std::vector<model::Design> designs;
  stages::LeftOut left_out;
};

TEST_F(SelectionStage, TakesTheReadsWhoseKeptBasesTouchTheCore) {
  add(named(1, 1070));
  add(named(2, 1071));
  add(named(3, 1159));
  add(named(4, 1160));
  add(read(1165, "6S44M", "AAAAAA").with(&Read::name_hash, 5));
  add(named(6, 1075).with_qualities({45, 50}, 2));
  windows.emplace_back().core = {1205, 1220};
  EXPECT_THAT(selected(0), ElementsAre("2@1071", "3@1159", "5@1165"));
  EXPECT_THAT(selected(1), ElementsAre("3@1159", "4@1160", "5@1165"));
}

TEST_F(SelectionStage, OrdersFragmentsBySampleAndThenByName) {
  add(named(1, 1100).with(&Read::sample, 1));
  add(named(3, 1101));
  add(named(2, 1102));
  EXPECT_THAT(selected(), ElementsAre("2@1102", "3@1101", "1@1100"));
}

TEST_F(SelectionStage, TheMateThatCoversMoreOfTheCoreLeads) {
  add_pair(named(1, 1100), read(1150, "50M"));
  add_pair(named(2, 1080), read(1130, "50M"));
  add_pair(named(3, 1090), read(1200, "50M"));
  EXPECT_THAT(selected(), ElementsAre("1@1100+1150", "2@1130+1080", "3@1090"));
}

TEST_F(SelectionStage, ANameAloneMakesNoMates) {
  const u16 first = flag::kPaired | flag::kFirstOfPair;
  add(named(1, 1100));
  add(named(1, 1110));
  add(named(2, 1100).with(&Read::flags, first));
  add(named(2, 1110).with(&Read::flags, first));
  add(named(3, 1100).with(&Read::flags, first));
  add(named(3, 1110).with(&Read::flags, flag::kPaired).with(&Read::sample, 1));
  EXPECT_THAT(selected(), ElementsAre("1@1100", "1@1110", "2@1100", "2@1110", "3@1100", "3@1110"));
}

TEST_F(SelectionStage, ASupplementaryRecordCountsOnlyWhereItsNameHasNoOther) {
  add(named(1, 1090).with(&Read::flags, flag::kPaired | flag::kSupplementary));
  add_pair(named(1, 1100), read(1150, "50M"));
  add(named(2, 1105).with(&Read::flags, flag::kSupplementary));
  add(named(2, 1200));
  EXPECT_THAT(selected(), ElementsAre("1@1100+1150", "2@1105"));
}

TEST_F(SelectionStage, PairsWithTheSameTwoEndsCountOnce) {
  add_pair(named(2, 1100), read(1150, "50M"));
  add_pair(named(1, 1100), read(1150, "50M"));
  // A copy in which the other mate leads.
  add_pair(named(3, 1100, "25M"), read(1140, "60M"));
  add_pair(named(4, 1100), read(1151, "50M"));
  add_pair(named(5, 1101), read(1151, "50M"));
  EXPECT_THAT(selected(), ElementsAre("1@1100+1150", "4@1100+1151", "5@1101+1151"));
  EXPECT_EQ(left_out.duplicates, 2);
  EXPECT_EQ(left_out.downsampled, 0);
  rules.merge_duplicates = false;
  EXPECT_EQ(selected().size(), 5);
  EXPECT_EQ(left_out.duplicates, 0);
}

TEST_F(SelectionStage, SingleReadsAndOtherLibrariesAndSamplesAreNoCopies) {
  add(read(1100, "50M"), 2);
  add_pair(read(1100, "50M"), read(1200, "50M"));
  add_pair(read(1100, "50M").with(&Read::library, 1), read(1200, "50M").with(&Read::library, 1));
  add_pair(read(1100, "50M").with(&Read::sample, 1), read(1200, "50M").with(&Read::sample, 1));
  EXPECT_EQ(selected().size(), 5);
}

TEST_F(SelectionStage, ALibraryOfAmpliconsKeepsItsCopies) {
  designs = {model::Design::kTargeted, model::Design::kFixedEnds};
  for (const u64 name : {1, 2}) add_pair(named(name, 1100), read(1200, "50M"));
  for (const u64 name : {3, 4})
    add_pair(named(name, 1100).with(&Read::library, 1), read(1200, "50M").with(&Read::library, 1));
  EXPECT_THAT(selected(), ElementsAre("1@1100", "3@1100", "4@1100"));
}

TEST_F(SelectionStage, CopiesStayWhereTheyAreOverThreeQuartersOfTheFragments) {
  for (int copy = 0; copy < 4; ++copy) add_pair(read(1100, "50M"), read(1200, "50M"));
  EXPECT_EQ(selected().size(), 1);
  add_pair(read(1100, "50M"), read(1200, "50M"));
  EXPECT_EQ(selected().size(), 5);
  EXPECT_EQ(left_out.duplicates, 0);
}

TEST_F(SelectionStage, KeepsTheFirstNamesAtEachStart) {
  for (const u64 name : {5, 3, 1, 4}) add(named(name, 1100));
  add(named(9, 1101));
  rules.max_per_start = 2;
  EXPECT_THAT(selected(), ElementsAre("1@1100", "3@1100", "9@1101"));
  EXPECT_EQ(left_out.downsampled, 2);
  EXPECT_EQ(left_out.duplicates, 0);
}

TEST_F(SelectionStage, KeepsAHundredFragmentsAChromosomeAndAtLeastTwoHundred) {
  for (u64 name = 350; name > 0; --name) add(named(name, 1110));
  for (const auto& [ploidy, kept] : {std::pair(1, 200), {2, 200}, {3, 300}, {4, 350}}) {
    windows[0].ploidy = ploidy;
    const auto fragments = selected();
    ASSERT_EQ(fragments.size(), kept);
    EXPECT_EQ(fragments.back(), std::to_string(kept) + "@1110");
    EXPECT_EQ(left_out.downsampled, 350 - kept);
  }
}

TEST_F(SelectionStage, AShallowPartOrSampleKeepsItsReadsBesideADeepOne) {
  for (u64 name = 1; name <= 250; ++name) add(named(name, 1086));
  add(named(251, 1087));
  add_pair(named(252, 1086), read(1158, "50M"));
  add(named(253, 1086).with(&Read::sample, 1));
  const auto fragments = selected();
  ASSERT_EQ(fragments.size(), 203);
  EXPECT_THAT(std::span(fragments).last(4), ElementsAre("200@1086", "251@1087", "252@1086+1158", "253@1086"));
}

TEST_F(SelectionStage, DoesNotDependOnTheOrderOfReadsAtAPosition) {
  Random random(1);
  for (int pair = 0; pair < 600; ++pair)
    add_pair(named(random.next(), random.between(1100, 1119)), read(random.between(1120, 1159), "50M"));
  rules.max_per_start = 15;
  const auto expected = selected();
  ASSERT_GT(left_out.duplicates, 0);
  ASSERT_GT(left_out.downsampled, 0);
  for (int round = 0; round < 3; ++round) {
    for (int last = size_of(reads) - 1; last > 0; --last) std::swap(reads[last], reads[random.between(0, last)]);
    EXPECT_EQ(selected(), expected);
  }
}

}  // namespace
}  // namespace plait::test
