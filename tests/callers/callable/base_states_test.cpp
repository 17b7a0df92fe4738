#include "callers/callable/base_states.hpp"

#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

namespace plait::test {
namespace {

using callable::StateRun;
using enum callable::BaseState;
using testing::ElementsAre;

std::vector<std::string> texts_of(std::span<const StateRun> runs) {
  std::vector<std::string> texts;
  for (const auto& [range, state] : runs)
    texts.push_back(fmt::format("{}-{} {}", range.begin, range.end, name_of(state)));
  return texts;
}

Variant het_at(int pos, const std::string& ref, int quality) {
  Variant record;
  record.pos = pos;
  record.alleles = {ref, "T"};
  record.samples.emplace_back().genotype = {0, 1};
  record.samples[0].quality = quality;
  return record;
}

TEST(BaseStates, AConfidentRecordMakesItsBasesCallableAndAWeakOneDoesNot) {
  const std::vector<StateRun> runs = {{{0, 10}, kCallable}, {{10, 13}, kUnresolved}, {{13, 30}, kCallable}};
  EXPECT_THAT(texts_of(with_calls(runs, std::array{het_at(10, "ACG", 20), het_at(20, "A", 19)}, {})),
              ElementsAre("0-20 CALLABLE", "20-21 LOW_DEPTH", "21-30 CALLABLE"));
}

TEST(BaseStates, ARejectedRecordAndAnUnresolvedWindowOverruleACall) {
  Variant rejected = het_at(3, "A", 99);
  rejected.filters.add(VcfFilter::kSlippage);
  const std::vector<StateRun> runs = {{{0, 20}, kCallable}, {{20, 22}, kLowMapq}, {{25, 40}, kExcessDepth}};
  EXPECT_THAT(texts_of(with_calls(runs, std::array{het_at(2, "AAA", 99), rejected, het_at(15, "A", 99)},
                                  std::array{Range{10, 30}})),
              ElementsAre("0-3 CALLABLE", "3-4 UNRESOLVED", "4-10 CALLABLE", "10-20 UNRESOLVED", "20-22 LOW_MAPQ",
                          "25-40 EXCESS_DEPTH"));
}

TEST(BaseStates, BasesWithoutReadsAreToldFromN) {
  const std::array<u8, 6> bases = {kN, 0, 1, kN, kN, 3};
  std::vector<StateRun> runs;
  for (const Range range : {Range{100, 102}, Range{102, 106}}) callable::append_unread(range, {bases, 100}, runs);
  EXPECT_THAT(texts_of(runs), ElementsAre("100-101 REF_N", "101-103 NO_READS", "103-105 REF_N", "105-106 NO_READS"));
}

}  // namespace
}  // namespace plait::test
