#include "src/engine/shards.hpp"

#include "tests/support/in_sample.hpp"

namespace plait::test {
namespace {

TEST(Shards, CoverTheRegionsOnceWithEqualWork) {
  const RegionSet regions({{0, {5, 90'000'003}}, {1, {0, 2'000'000}}, {1, {2'500'017, 30'000'000}}, {2, {0, 777}}});
  // The start of the first contig has no reads, and the second contig is five times as deep.
  const auto bytes = [](Interval interval) {
    return interval.contig == 0 ? u64{20} * std::max(0, interval.range.within({20'000'000, 1 << 30}).length())
                                : u64{100} * interval.range.length();
  };
  double total = 0;
  for (const Interval& interval : regions.intervals()) total += bytes(interval);
  for (const int count : {2, 7, 50}) {
    std::vector<Interval> all;
    i64 bases = 0;
    for (int index = 0; index < count; ++index) {
      const RegionSet shard = engine::shard_of(regions, bytes, index, count);
      double own = 0;
      for (const Interval& interval : shard.intervals()) {
        own += bytes(interval);
        EXPECT_TRUE(interval.range.begin % kTileGrid == 0 ||
                    !regions.overlaps(interval.contig, {interval.range.begin - 1, interval.range.begin}));
        all.push_back(interval);
      }
      EXPECT_NEAR(own / total * count, 1, 0.05) << index << " of " << count;
      bases += shard.bases();
    }
    EXPECT_EQ(bases, regions.bases());
    EXPECT_EQ(RegionSet::union_of(all).intervals(), regions.intervals());
  }
}

using ShardCommand = InSample;

TEST_F(ShardCommand, GivesTheRecordsOfOneRun) {
  ok("call --model-only -O model.vcf; printf 'chr1\\t700\\t19995\\nchr1\\t20007\\t31000\\nchr2\\t5\\t900\\n' "
     ">some.bed");
  EXPECT_THAT(records("model.vcf"), testing::IsEmpty());
  for (const std::string options : {"", "-L some.bed --alleles truth.vcf"}) {
    ok("call -O all.vcf --gvcf all.g.vcf " + options);
    for (const int count : {3, 9}) {
      ok("for n in $(seq " + std::to_string(count) + "); do call --model model.vcf --threads $n --shard $n/" +
         std::to_string(count) + " -O $n.vcf --gvcf $n.g.vcf " + options +
         "; done\ncat $(seq -f %g.vcf $n) >joined.vcf; cat $(seq -f %g.g.vcf $n) >joined.g.vcf");
      EXPECT_EQ(records("joined.vcf"), records("all.vcf"));
      EXPECT_EQ(records("joined.g.vcf"), records("all.g.vcf"));
      EXPECT_LT(records("2.vcf").size(), records("all.vcf").size() * 2 / 3);
    }
  }
  for (const std::string shard : {"0/3", "4/3", "3", "1/x"})
    expect_refusal("call -O out/a.vcf --shard " + shard, Fault::kUsage, testing::HasSubstr("--shard: '"));
}

}  // namespace
}  // namespace plait::test
