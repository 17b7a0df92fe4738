#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "plait/detail/types/contig.hpp"

namespace plait {

/// A set of sorted, disjoint intervals.
class RegionSet {
 public:
  explicit RegionSet(std::vector<Interval> sorted) : intervals_(std::move(sorted)) {}

  /// Takes intervals in any order, and merges those that overlap or touch.
  static RegionSet union_of(std::vector<Interval> intervals) {
    std::ranges::sort(intervals, {}, [](const Interval& i) { return std::pair(i.contig, i.range.begin); });
    std::vector<Interval> merged;
    for (const Interval& next : intervals) {
      if (!merged.empty() && merged.back().contig == next.contig && next.range.begin <= merged.back().range.end) {
        merged.back().range = merged.back().range.hull(next.range);
      } else if (!next.range.empty()) {
        merged.push_back(next);
      }
    }
    return RegionSet(std::move(merged));
  }

  [[nodiscard]] RegionSet padded(int by, std::span<const Contig> contigs) const {
    std::vector<Interval> wider = intervals_;
    for (Interval& interval : wider)
      interval.range = interval.range.padded(by).within({0, contigs[interval.contig].length});
    return union_of(std::move(wider));
  }

  /// An empty range lies between two bases, and overlaps only an interval that has both.
  [[nodiscard]] bool overlaps(int contig, Range range) const {
    const auto next = std::ranges::upper_bound(intervals_, std::pair(contig, range.begin), {},
                                               [](const Interval& i) { return std::pair(i.contig, i.range.end); });
    return next != intervals_.end() && next->contig == contig && next->range.overlaps(range);
  }

  [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

  [[nodiscard]] i64 bases() const {
    i64 sum = 0;
    for (const Interval& interval : intervals_) sum += interval.range.length();
    return sum;
  }

  [[nodiscard]] RegionSet within(const RegionSet& other) const {
    std::vector<Interval> both;
    for (auto a = intervals_.begin(), b = other.intervals_.begin();
         a != intervals_.end() && b != other.intervals_.end();) {
      if (a->contig == b->contig && a->range.overlaps(b->range)) both.push_back({a->contig, a->range.within(b->range)});
      ++(std::pair(a->contig, a->range.end) < std::pair(b->contig, b->range.end) ? a : b);
    }
    return RegionSet(std::move(both));
  }

  [[nodiscard]] RegionSet complement(std::span<const Contig> contigs) const {
    std::vector<Interval> gaps;
    auto next = intervals_.begin();
    for (int contig = 0; contig < size_of(contigs); ++contig) {
      int begin = 0;
      for (; next != intervals_.end() && next->contig == contig; begin = next++->range.end) {
        if (begin < next->range.begin) gaps.push_back({contig, {begin, next->range.begin}});
      }
      if (begin < contigs[contig].length) gaps.push_back({contig, {begin, contigs[contig].length}});
    }
    return RegionSet(std::move(gaps));
  }

 private:
  std::vector<Interval> intervals_;
};

}  // namespace plait
