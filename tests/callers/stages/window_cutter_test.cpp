#include "callers/stages/window_cutter.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/random.hpp"

namespace plait::test {
namespace {

constexpr int kContigLength = 30'000;

/// Dense enough to make stretches of thousands of bases.
std::vector<Candidate> random_candidates(Random& random, int longest) {
  std::vector<Candidate> candidates;
  for (int pos = 1; pos < kContigLength - 400; pos += random.between(1, random.chance(0.02) ? 300 : 38)) {
    const int length = random.chance(0.1) ? random.between(1, longest) : 1;
    candidates.push_back({{pos - 1, pos + length + 1}, Event::deletion(pos, length), false, 5});
    if (longest < stages::kGridCell / 2) pos += length + 1;
  }
  return candidates;
}

std::vector<Window> cut(std::span<const Candidate> candidates, Range wanted) {
  WindowPlan plan;
  stages::append_windows(candidates, {0, {wanted}, 0}, 0, kContigLength, plan);
  return plan.windows;
}

TEST(Cutter, GivesEachCandidateOneOwnerThatSeesAllOfIt) {
  Random random(1);
  const std::vector<Candidate> candidates = random_candidates(random, kMaxIndelLength);
  const std::vector<Window> windows = cut(candidates, {0, kContigLength});
  for (const Candidate& candidate : candidates) {
    const auto owns = [&](const Window& window) { return window.owned.contains(candidate.allele.anchor()); };
    ASSERT_EQ(std::ranges::count_if(windows, owns), 1);
    for (const Window& window : windows) {
      ASSERT_TRUE(!window.owned.overlaps(candidate.span) || window.core.hull(candidate.span) == window.core);
    }
  }
  for (const Window& window : windows)
    ASSERT_LE(window.owned.length(), (2 * stages::kGridCell) + stages::kJoinDistance);
}

TEST(Cutter, DoesNotCutInsideACandidateWhereThereIsRoom) {
  Random random(2);
  const std::vector<Candidate> candidates = random_candidates(random, 90);
  const std::vector<Window> windows = cut(candidates, {0, kContigLength});
  ASSERT_GT(windows.size(), 100);
  for (const Window& window : windows) {
    for (const Candidate& candidate : candidates) {
      ASSERT_FALSE(candidate.span.begin < window.owned.end && window.owned.end < candidate.span.end);
    }
  }
}

TEST(Cutter, NeedsOnlyTheCandidatesNearby) {
  Random random(3);
  const std::vector<Candidate> candidates = random_candidates(random, kMaxIndelLength);
  for (int round = 0; round < 300; ++round) {
    const int pos = random.between(0, kContigLength - 1);
    const Range wanted{pos, pos + 1};
    std::vector<Candidate> nearby = candidates;
    std::erase_if(nearby,
                  [&](const Candidate& candidate) { return !wanted.padded(2000).contains(candidate.allele.pos); });
    const auto shape = [](const Window& w) { return std::tuple(w.owned, w.core, w.span, w.ref, w.seeds.count); };
    ASSERT_TRUE(std::ranges::equal(cut(nearby, wanted), cut(candidates, wanted), {}, shape, shape)) << pos;
  }
}

}  // namespace
}  // namespace plait::test
