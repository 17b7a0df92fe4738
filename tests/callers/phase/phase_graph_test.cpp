#include "callers/phase/phase_graph.hpp"

#include <gtest/gtest.h>

#include "callers/phase/read_tagger.hpp"

namespace plait::test {
namespace {

/// A group every 100 bases. Each has a letter for each read: `+` or `-` for a haplotype, and a space for neither.
phase::HetGroups groups_of(const std::vector<std::string>& rows) {
  phase::HetGroups all;
  for (const std::string& row : rows) {
    const int place = 100 * size_of(all.groups);
    const auto first = static_cast<u32>(all.links.size());
    for (u32 read = 0; read < row.size(); ++read) {
      if (row[read] != ' ') all.links.push_back({read, row[read] == '+' ? 30 : -30});
    }
    all.groups.push_back({place, {place, place + 1}, "", 1, {first, static_cast<u32>(all.links.size()) - first}});
  }
  return all;
}

TEST(PhaseGraph, JoinsGroupsThatShareAReadAndNoOthers) {
  const phase::HetGroups groups = groups_of({"++--      ", "   ++--   ", "       +-+", "  ++      "});
  phase::PhaseGraph graph(groups, {});
  graph.solve({0, 2000});
  EXPECT_EQ(graph[0].size, 3);
  EXPECT_NE(graph[1].flipped, graph[0].flipped);
  EXPECT_EQ(graph[3].flipped, graph[1].flipped);
  EXPECT_NE(graph[2].component, graph[0].component);
}

TEST(PhaseGraph, AFalseCallJoinsNoTwoSets) {
  const phase::HetGroups groups = groups_of({"++++----  ", "++++----  ", "++--++--+-", "        +-", "        +-"});
  phase::PhaseGraph graph(groups, {});
  graph.solve({0, 2000});
  EXPECT_TRUE(graph[2].is_doubtful);
  EXPECT_FALSE(graph[1].is_doubtful);
  EXPECT_NE(graph[1].component, graph[3].component);
}

TEST(PhaseGraph, AContradictedEdgeJoinsTheSetsOfLongReadsOnly) {
  const phase::HetGroups groups = groups_of({"+-     ", "+-+++  ", "  --++-", "     +-"});
  for (const bool has_long_reads : {false, true}) {
    phase::PhaseGraph graph(groups, {.has_long_reads = has_long_reads});
    graph.solve({0, 2000});
    ASSERT_EQ(graph[0].size, has_long_reads ? 4 : 2);
    EXPECT_EQ(graph[0].flipped != graph[3].flipped, has_long_reads);
  }
}

TEST(PhaseGraph, AnUnsureHifiCallIsPhasedButJoinsNoTwoSets) {
  phase::HetGroups groups = groups_of({"+-    ", "+-+-  ", "  +-+ ", "    +-", "    +-"});
  for (phase::HetGroup& group : groups.groups) group.quality = 50;
  for (const auto& [platform, quality, joins] :
       {std::tuple(Platform::kHifi, 9, false), {Platform::kHifi, 10, true}, {Platform::kNanopore, 9, true}}) {
    groups.groups[2].quality = quality;
    phase::PhaseGraph graph(groups, phase::PhaseRules::of(std::array{platform}));
    graph.solve({0, 2000});
    EXPECT_EQ(graph[2].component, graph[1].component);
    EXPECT_EQ(graph[3].component == graph[1].component, joins) << quality;
  }
}

TEST(ReadTagger, LeavesOutTheWindowsOwnGroups) {
  const phase::HetGroups groups = groups_of({"+-  ", "-++-"});
  phase::ReadTagger tagger(groups, {});
  std::vector<ReadSummary> reads(4);
  for (u32 read = 0; read < reads.size(); ++read) reads[read].name = read;
  std::vector<i8> tags(4);
  tagger.tag(100, reads, tags);
  EXPECT_EQ(tags, (std::vector<i8>{20, -20, 0, 0}));
  tagger.tag(300, reads, tags);
  EXPECT_EQ(tags, (std::vector<i8>{20, -20, -20, 20}));
}

TEST(ReadTagger, UsesUnsureHifiCalls) {
  const phase::HetGroups groups = groups_of({"+-", "+-"});
  phase::ReadTagger tagger(groups, phase::PhaseRules::of(std::array{Platform::kHifi}));
  std::vector<ReadSummary> reads(2);
  reads[1].name = 1;
  std::vector<i8> tags(2);
  tagger.tag(100, reads, tags);
  EXPECT_EQ(tags, (std::vector<i8>{20, -20}));
}

}  // namespace
}  // namespace plait::test
