#pragma once

#include <algorithm>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// A record depends on no read further away than this; callers/stages/window_cutter.cpp proves the bound.
inline constexpr int kReadHalo = 3000;
/// The reference that those reads, their soft clips and their left-aligned indels can touch.
inline constexpr int kReferenceHalo = 5000;

/// Reference blocks end on this grid of the contig, and tiles that are sized by bytes are cut on it.
inline constexpr int kTileGrid = 10'000;

/// No tile has more reference than this, however few its reads.
inline constexpr int kMaxTileBases = 4'000'000;

/// A stretch of one contig that is loaded in one go.
struct Segment {
  int contig = 0;
  std::vector<Range> wanted;  ///< where records are written: sorted, disjoint, and at least one
  int counted_from = 0;       ///< reads that start before this were counted by an earlier segment
  Range counted{};            ///< if not empty, only the reads over this part of it are counted

  [[nodiscard]] Range counted_range() const { return counted.empty() ? range() : counted; }
  [[nodiscard]] Range range() const { return {wanted.front().begin, wanted.back().end}; }
  [[nodiscard]] bool wants(Range part) const {
    const auto next = std::ranges::upper_bound(wanted, part.begin, {}, &Range::end);
    return next != wanted.end() && next->overlaps(part);
  }
};

/// The unit of work: one thread takes it from file to records, and its windows are one batch for the device.
struct Tile {
  std::vector<Segment> segments;
  u64 bytes = 0;  ///< its size in the alignment file, estimated from the index
};

}  // namespace plait
