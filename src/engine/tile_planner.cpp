#include "src/engine/tile_planner.hpp"

#include <algorithm>

namespace plait::engine {
namespace {

/// A BAM index finds reads to within 16 kb, so it is cheaper to read across a smaller gap than to seek.
constexpr int kJoinGap = 16'384;
constexpr u64 kTilesPerThread = 8;
constexpr u64 kPiecesPerTile = 8;
/// A tile of long reads grows to several times its context, unless its bytes then pass both of the others.
constexpr int kLeastPerContext = 8;
constexpr u64 kMostGrowth = 2;
constexpr u64 kSmallTileBytes = 32 << 20;

/// Intervals of one contig that lie close together.
using Run = std::span<const Interval>;

std::vector<Run> runs_of(std::span<const Interval> intervals) {
  std::vector<Run> runs;
  for (std::size_t first = 0, last = 1; first < intervals.size(); first = last++) {
    while (last < intervals.size() && intervals[last].contig == intervals[first].contig &&
           intervals[last].range.begin - intervals[last - 1].range.end < kJoinGap) {
      ++last;
    }
    runs.push_back(intervals.subspan(first, last - first));
  }
  return runs;
}

Range hull_of(Run run) { return {run.front().range.begin, run.back().range.end}; }

/// The grid line nearest the middle of a range that spans several cells.
int middle_of(Range range, int grid) { return ((range.begin / grid) + ((range.end - 1) / grid) + 1) / 2 * grid; }

class Planner {
 public:
  Planner(const ByteCounter& bytes, u64 target, int fixed_bases, int context)
      : bytes_(&bytes), target_(target), fixed_bases_(fixed_bases), context_(context) {}

  /// Halves `range` until its pieces are small enough to be packed into tiles.
  void add(Run run, Range range) {
    const int contig = run.front().contig;
    const u64 bytes = 1 + (*bytes_)({contig, range});
    if (bytes == 1 && (*bytes_)({contig, {std::max(0, range.begin - kReadHalo), range.end + kReadHalo}}) == 0) return;
    const int grid = fixed_bases_ > 0 ? fixed_bases_ : kTileGrid;
    const bool small = fixed_bases_ == 0 && bytes <= target_ / kPiecesPerTile && range.length() <= kMaxTileBases / 4;
    if (small || range.begin / grid == (range.end - 1) / grid) {
      pack(run, range, bytes);
      return;
    }
    const int middle = middle_of(range, grid);
    add(run, {range.begin, middle});
    add(run, {middle, range.end});
  }

  std::vector<Tile> finish() { return std::move(tiles_); }

 private:
  void pack(Run run, Range range, u64 bytes) {
    auto next = std::ranges::upper_bound(run, range.begin, {}, [](const Interval& i) { return i.range.end; });
    if (next == run.end() || next->range.begin >= range.end) return;
    const int contig = next->contig;
    const int begin = std::max(range.begin, next->range.begin);
    const Segment* last = tiles_.empty() ? nullptr : &tiles_.back().segments.back();
    const int counted_from = last != nullptr && last->contig == contig ? last->range().end : -1;

    const bool goes_on = counted_from >= 0 && begin - counted_from < kJoinGap;
    const int bases = range.length() + (2 * kReferenceHalo) + (goes_on ? 0 : 2 * context_);
    const bool is_short = last != nullptr && goes_on && last->range().length() < kLeastPerContext * context_ &&
                          tiles_.back().bytes < std::max(kMostGrowth * target_, kSmallTileBytes);
    if (last == nullptr || fixed_bases_ > 0 || (tiles_.back().bytes + bytes > target_ && !is_short) ||
        bases_ + bases > kMaxTileBases) {
      tiles_.emplace_back();
      bases_ = 0;
    }
    Tile& tile = tiles_.back();
    tile.bytes += bytes;
    bases_ += bases;
    if (tile.segments.empty() || !goes_on) {
      tile.segments.push_back({contig, {}, std::max(0, counted_from)});
    }
    for (; next != run.end() && next->range.begin < range.end; ++next) {
      tile.segments.back().wanted.push_back(next->range.within(range));
    }
  }

  const ByteCounter* bytes_;
  u64 target_;
  int fixed_bases_;
  int context_;
  std::vector<Tile> tiles_;
  int bases_ = 0;
};

}  // namespace

std::vector<Tile> plan_tiles(std::span<const Interval> intervals, const ByteCounter& bytes, const TileSizes& sizes) {
  const std::vector<Run> runs = runs_of(intervals);
  u64 total = 0;
  for (const Run run : runs) total += bytes({run.front().contig, hull_of(run)});
  const u64 target = std::clamp(total / (kTilesPerThread * sizes.threads), sizes.min_bytes, sizes.max_bytes);
  Planner planner(bytes, target, std::min(sizes.fixed_bases, kMaxTileBases), sizes.context);
  for (const Run run : runs) planner.add(run, hull_of(run));
  return planner.finish();
}

std::vector<Tile> halves_of(const Tile& tile) {
  std::vector<Tile> halves(2, {{}, tile.bytes / 2});
  halves[1].bytes = tile.bytes - halves[0].bytes;
  if (const std::size_t count = tile.segments.size(); count > 1) {
    for (std::size_t index = 0; index < count; ++index)
      halves[index < count / 2 ? 0 : 1].segments.push_back(tile.segments[index]);
    return halves;
  }
  const Segment& whole = tile.segments.front();
  const Range range = whole.range();
  if (range.begin / kTileGrid == (range.end - 1) / kTileGrid) return {};
  const int middle = middle_of(range, kTileGrid);
  Segment& first = halves[0].segments.emplace_back(Segment{whole.contig, {}, whole.counted_from});
  Segment& second = halves[1].segments.emplace_back(Segment{whole.contig, {}, 0});
  for (const Range wanted : whole.wanted) {
    if (wanted.begin < middle) first.wanted.push_back(wanted.within({range.begin, middle}));
    if (wanted.end > middle) second.wanted.push_back(wanted.within({middle, range.end}));
  }
  second.counted_from = first.range().end;
  return halves;
}

}  // namespace plait::engine
