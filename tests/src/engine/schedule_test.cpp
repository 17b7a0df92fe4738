#include <gmock/gmock.h>
#include <sched.h>

#include "src/engine/tile_planner.hpp"
#include "src/output/progress.hpp"
#include "src/threads/resources.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/program.hpp"

namespace plait::test {
namespace {

constexpr engine::TileSizes kMegabyteTiles{1, 1'000'000, 1'000'000};

u64 ten_bytes_a_base(Interval interval) { return u64{10} * interval.range.length(); }

TEST(TilePlanner, SizesTilesByBytesAndCutsThemOnTheGrid) {
  const Range deep{2'000'000, 2'100'000};
  const auto bytes = [&](Interval interval) {
    return ten_bytes_a_base(interval) + (80 * u64{1} * std::max(0, interval.range.within(deep).length()));
  };
  int covered = 123;
  for (const Tile& tile : engine::plan_tiles(std::array{Interval{0, {123, 5'000'001}}}, bytes, kMegabyteTiles)) {
    ASSERT_EQ(tile.segments.size(), 1);
    const Range range = tile.segments[0].range();
    EXPECT_EQ(range.begin, covered);
    EXPECT_TRUE(range.end % kTileGrid == 0 || range.end == 5'000'001);
    EXPECT_LE(bytes({0, range}), 1'000'000);
    covered = range.end;
  }
  EXPECT_EQ(covered, 5'000'001);
}

TEST(TilePlanner, LetsSmallContigsShareATileAndSkipsEmptyOnes) {
  std::vector<Interval> contigs;
  contigs.reserve(100);
  for (int contig = 0; contig < 100; ++contig) contigs.push_back({contig, {0, 1000}});
  const auto bytes = [](Interval interval) { return interval.contig % 2 == 0 ? ten_bytes_a_base(interval) : 0; };
  const std::vector<Tile> tiles = engine::plan_tiles(contigs, bytes, kMegabyteTiles);
  ASSERT_EQ(tiles.size(), 1);
  EXPECT_EQ(tiles[0].segments.size(), 50);
}

TEST(TilePlanner, BoundsTheReferenceOfASparseTile) {
  const auto tiles =
      engine::plan_tiles(std::array{Interval{0, {0, 200'000'000}}}, [](Interval) { return 1; }, kMegabyteTiles);
  ASSERT_FALSE(tiles.empty());
  for (const Tile& tile : tiles) EXPECT_LE(tile.segments.at(0).range().length(), kMaxTileBases);
}

TEST(Progress, ShowsRateAndTimeLeftOnlyInLongRuns) {
  output::Progress progress(1000);
  EXPECT_FALSE(progress.advance(1, 1'000'000, 1).has_value());
  EXPECT_EQ(progress.advance(99, 29'000'000, 10), "10% done, 3.00 M reads/s, 0:01:30 left");
  EXPECT_FALSE(progress.advance(1, 1, 11).has_value());
}

TEST(Resources, TheLowestQuotaAboveAControlGroupCounts) {
  const TemporaryFolder root;
  fs::create_directories(root / "job/step");
  EXPECT_EQ(threads::cpu_quota(root.path(), "/job/step"), std::nullopt);
  root.write("job/step/cpu.max", "max 100000\n");
  root.write("job/cpu.max", "350000 100000\n");
  EXPECT_EQ(threads::cpu_quota(root.path(), "/job/step"), 4);
  root.write("cpu.cfs_quota_us", "200000\n");
  root.write("cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(threads::cpu_quota(root.path(), "/job/step"), 2);
}

TEST(Resources, ThreadsFollowTheAffinityMask) {
  const Outcome outcome = shell("cd " + sample_folder().string() + "; taskset -c " + std::to_string(sched_getcpu()) +
                                " plait call -R ref.fa -I reads.bam -O /dev/null -L chr2");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, testing::HasSubstr("with 1 threads"));
}

}  // namespace
}  // namespace plait::test
