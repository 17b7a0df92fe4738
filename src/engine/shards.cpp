#include "src/engine/shards.hpp"

#include <limits>

namespace plait::engine {

RegionSet shard_of(const RegionSet& regions, const ByteCounter& bytes, int index, int count) {
  if (count == 1) return regions;
  // A shard then has some 64 tiles, and is within one of its share.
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
      const auto own = static_cast<double>(tile.bytes);
      if (shard < count && before + (own / 2) >= total * shard / count)
        return {tile.segments[0].contig, tile.segments[0].range().begin};
      before += own;
    }
    return {std::numeric_limits<int>::max(), 0};
  };
  const Place first = start_of(index);
  const Place end = start_of(index + 1);
  std::vector<Interval> own;
  for (const auto& [contig, range] : regions.intervals()) {
    const Place from = std::max(first, {contig, range.begin});
    const Place to = std::min(end, {contig, range.end});
    if (from < to) own.push_back({contig, {from.second, to.second}});
  }
  return RegionSet(std::move(own));
}

}  // namespace plait::engine
