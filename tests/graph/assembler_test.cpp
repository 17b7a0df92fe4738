// Windows whose right answer is known, on each device.

#include <gmock/gmock.h>

#include "graph/rules.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/windows.hpp"

namespace plait::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class Assembler : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { SKIP_WITHOUT_DEVICE(GetParam()); }

  AssemblyStatus run() {
    result = assemble_and_score(*device_named(GetParam()), batch.view(), {});
    return result.outcomes.at(0).status;
  }

  [[nodiscard]] std::vector<std::string> haplotypes() const {
    std::vector<std::string> texts;
    for (const Extent extent : result.haplotypes) texts.push_back(decode_bases(extent.of(result.haplotype_bases)));
    return texts;
  }

  [[nodiscard]] Event snp_at(int pos) const { return Event::snp(pos, encode_base(ref[pos]) ^ 1); }

  [[nodiscard]] std::string with(const std::vector<Event>& events) const {
    std::string text;
    apply_events(encode_bases(ref), {0, size_of(ref)}, events, ~u64{0}, [&](u8 base) { text += decode_base(base); });
    return text;
  }

  Random random{7};
  std::string ref = random.bases(300);
  WindowBatch batch;
  BatchResult result;
};

TEST_P(Assembler, FindsNothingInReferenceReads) {
  WindowMaker(batch, ref).add_reads(ref, 20);
  run();
  EXPECT_THAT(result.events, IsEmpty());
  EXPECT_THAT(result.sums, IsEmpty());
}

TEST_P(Assembler, CombinesSeparateBubblesInEveryWay) {
  WindowMaker(batch, ref).add_reads(with({snp_at(50), snp_at(200)}), 5);
  EXPECT_EQ(run().last_k, graph::kFirstK);
  EXPECT_THAT(result.events, ElementsAre(snp_at(50), snp_at(200)));
  EXPECT_THAT(haplotypes(), ElementsAre(ref, with({snp_at(50)}), with({snp_at(200)}), with({snp_at(50), snp_at(200)})));
}

TEST_P(Assembler, FindsALongInsertionAndALongDeletion) {
  const std::string inserted = with({insertion(60, random.bases(150))});
  const std::string deleted = with({Event::deletion(100, 150)});
  WindowMaker window(batch, ref);
  window.add_reads(inserted, 5);
  window.add_reads(deleted, 5);
  run();
  EXPECT_EQ(result.events.size(), 2);
  EXPECT_THAT(haplotypes(), testing::IsSupersetOf({inserted, deleted}));
}

TEST_P(Assembler, TakesACycleAsATandemDuplication) {
  const std::string duplicated = with({insertion(100, ref.substr(100, 90))});
  WindowMaker(batch, ref).add_reads(duplicated, 5);
  EXPECT_TRUE(run().cyclic);
  EXPECT_THAT(haplotypes(), ElementsAre(ref, duplicated));
}

TEST_P(Assembler, RaisesKUntilItSpansARepeat) {
  ref.replace(99, 42, "G" + tandem("AC", 40) + "G");
  WindowMaker(batch, ref).add_reads(with({Event::deletion(100, 4)}), 5);
  const AssemblyStatus status = run();
  EXPECT_EQ(status.last_k, 49);
  EXPECT_FALSE(status.cyclic);
  EXPECT_THAT(result.events, ElementsAre(Event::deletion(100, 4)));
}

TEST_P(Assembler, RecoversBothKindsOfDanglingEnd) {
  WindowMaker(batch, ref).add_reads(with({snp_at(50), snp_at(200)}).substr(40, 171), 5);
  run();
  EXPECT_THAT(result.events, ElementsAre(snp_at(50), snp_at(200)));
}

TEST_P(Assembler, SplitsAComplexBranchIntoEvents) {
  ref.replace(100, 20, "ACGTTGCATCGGATCAAGTC");
  const std::vector<Event> events = {snp_at(101), Event::deletion(108, 2), snp_at(117)};
  WindowMaker(batch, ref).add_reads(with(events), 5);
  run();
  EXPECT_THAT(result.events, testing::ElementsAreArray(events));
}

TEST_P(Assembler, AlignsABranchThatIsTooLongForAFullMatrix) {
  std::vector<Event> events;
  for (int pos = 30; pos < 270; pos += 12) events.push_back(snp_at(pos));
  ASSERT_LT(graph::band_of(229, 229).length(), 229);
  WindowMaker(batch, ref).add_reads(with(events), 5);
  EXPECT_FALSE(run().capped);
  EXPECT_THAT(result.events, testing::ElementsAreArray(events));
}

TEST_P(Assembler, RejoinsALongDeadEndThatHasAVariantInItsLastBases) {
  std::vector<Event> events;
  for (int pos = 100; pos < 220; pos += 15) events.push_back(snp_at(pos));
  WindowMaker(batch, ref).add_reads(with(events).substr(0, events.back().pos + 4), 5);
  run();
  events.pop_back();
  EXPECT_THAT(result.events, testing::ElementsAreArray(events));
}

TEST_P(Assembler, SpellsAHaplotypeAsItsCheapestAlignmentWhateverTheReadsShow) {
  ref.replace(98, 9, "GCAAACCCT");
  // AAACCC becomes CAAACC by two SNPs, or by an insertion and a deletion, which come first.
  const std::vector snps = {Event::snp(100, encode_base('C')), Event::snp(103, encode_base('A'))};
  WindowMaker window(batch, ref);
  window.add_seed(insertion(99, "C"));
  window.add_seed(Event::deletion(103, 1));
  window.add_reads(with(snps), 10);
  run();
  const auto mask_of = [&](const std::vector<Event>& events) {
    u64 mask = 0;
    for (const Event& event : events)
      mask |= bit(static_cast<int>(std::ranges::find(result.events, event) - result.events.begin()));
    return mask;
  };
  EXPECT_THAT(result.haplotype_events, testing::Contains(mask_of(snps)));
  EXPECT_THAT(result.haplotype_events,
              testing::Not(testing::Contains(mask_of({insertion(99, "C"), Event::deletion(103, 1)}))));
}

TEST_P(Assembler, PrunesByTheWindowsOwnDepth) {
  WindowMaker deep(batch, ref);
  deep.add_reads(ref, 100);
  deep.add_reads(with({snp_at(50)}), 4);
  WindowMaker shallow(batch, ref);
  shallow.add_reads(ref, 6);
  shallow.add_reads(with({snp_at(150)}), 3);
  shallow.add_reads(with({snp_at(250)}), 1);
  run();
  EXPECT_THAT(result.events, ElementsAre(snp_at(150)));
}

TEST_P(Assembler, KeepsASeedThatNoGraphCanFind) {
  ref.replace(99, 102, "G" + std::string(100, 'A') + "G");
  WindowMaker window(batch, ref);
  window.add_reads(with({Event::deletion(100, 1)}), 10);
  window.add_seed(Event::deletion(100, 1));
  EXPECT_TRUE(run().cyclic);
  EXPECT_THAT(haplotypes(), ElementsAre(ref, with({Event::deletion(100, 1)})));
}

TEST_P(Assembler, KeepsTheTruePairAmongAMillionCombinations) {
  ref = random.bases(700);
  std::array<std::vector<Event>, 2> events;
  for (int site = 0; site < 20; ++site) events[random.between(0, 1)].push_back(snp_at(60 + (30 * site)));
  WindowMaker window(batch, ref);
  for (const std::vector<Event>& own : events) {
    for (int start = 0; start <= 550; start += 10) window.add_read(with(own).substr(start, 150), {start, start + 150});
  }
  run();
  EXPECT_EQ(result.events.size(), 20);
  EXPECT_EQ(result.haplotypes.size(), AssemblySettings().max_haplotypes);
  EXPECT_THAT(haplotypes(), testing::IsSupersetOf({ref, with(events[0]), with(events[1])}));
}

TEST_P(Assembler, MovesToTheLargeTierWithTheSameResult) {
  WindowMaker window(batch, ref);
  window.add_reads(with({snp_at(150)}), 10);
  for (int read = 0; read < 30; ++read) window.add_read(random.bases(150));
  const AssemblyStatus status = run();
  EXPECT_TRUE(status.large_tier);
  EXPECT_FALSE(status.capped);
  EXPECT_THAT(result.events, ElementsAre(snp_at(150)));
}

TEST_P(Assembler, FallsBackOnSeedsPastTheKmerLimit) {
  WindowMaker window(batch, ref);
  for (int read = 0; read < 300; ++read) window.add_read(random.bases(150));
  window.add_seed(snp_at(150));
  EXPECT_TRUE(run().capped);
  EXPECT_THAT(haplotypes(), Contains(with({snp_at(150)})));
}

INSTANTIATE_TEST_SUITE_P(On, Assembler, testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace plait::test
