#include "src/engine/shards.hpp"

#include <limits>

namespace plait::engine {

RegionSet shard_of(const RegionSet& regions, const ByteCounter& bytes, int index, int count) {
  if (count == 1) return regions;
  // This gives about 64 tiles per shard, and a shard is within one tile of its equal share.
  constexpr int kFineness = 8;
  const std::vector<Tile> tiles =
      plan_tiles(regions.intervals(), bytes, {count * kFineness, 1, std::numeric_limits<u64>::max()});
  double total = 0;
  for (const Tile& tile : tiles) total += static_cast<double>(tile.bytes);

  using Place = std::pair<int, int>;
  const auto start_of = [&](int shard) -> Place {
    if (shard == 0) return {0, 0};
    double before = 0;
    for (const Tile& tile : tiles) {
      const auto size = static_cast<double>(tile.bytes);
      if (shard < count && before + (size / 2) >= total * shard / count)
        return {tile.segments[0].contig, tile.segments[0].range().begin};
      before += size;
    }
    return {std::numeric_limits<int>::max(), 0};
  };
  const Place first = start_of(index);
  const Place end = start_of(index + 1);
  std::vector<Interval> intervals;
  for (const auto& [contig, range] : regions.intervals()) {
    const Place from = std::max(first, {contig, range.begin});
    const Place to = std::min(end, {contig, range.end});
    if (from < to) intervals.push_back({contig, {from.second, to.second}});
  }
  return RegionSet(std::move(intervals));
}

}  // namespace plait::engine
