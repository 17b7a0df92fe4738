#include "callers/model/ploidy_map.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace plait::model {

void PloidyMap::set(int contig, Range range, int sample, int ploidy) {
  if (range.empty()) return;
  for (const int pos : {range.begin, range.end}) {
    const std::span<const int> there = at(contig, pos).ploidies;
    changes_.try_emplace({contig, pos}, there.begin(), there.end());
  }
  for (auto change = changes_.find({contig, range.begin}); change->first.second < range.end; ++change)
    change->second[sample] = ploidy;
  // A breakpoint with the same ploidies on both sides would needlessly end a phase set and a reference block.
  for (auto change = changes_.find({contig, range.begin});
       change != changes_.end() && change->first <= Position(contig, range.end);) {
    const bool is_redundant = std::ranges::equal(change->second, at(contig, change->first.second - 1).ploidies);
    change = is_redundant ? changes_.erase(change) : std::next(change);
  }
}

void PloidyMap::fix(Interval interval, int ploidy) {
  fixed_.emplace_back(interval, ploidy);
  for (int sample = 0; sample < size_of(defaults_); ++sample) set(interval.contig, interval.range, sample, ploidy);
}

void PloidyMap::restore_fixed() {
  for (const auto& [interval, ploidy] : std::exchange(fixed_, {})) fix(interval, ploidy);
}

PloidyMap::Stretch PloidyMap::at(int contig, int pos) const {
  const auto next = changes_.upper_bound({contig, pos});
  const bool ends = next != changes_.end() && next->first.first == contig;
  const bool changed = next != changes_.begin() && std::prev(next)->first.first == contig;
  return {ends ? next->first.second : std::numeric_limits<int>::max(), changed ? std::prev(next)->second : defaults_};
}

int PloidyMap::highest(int contig, Range range, int sample) const {
  int highest = 0;
  each_stretch(contig, range,
               [&](Range /*part*/, std::span<const int> ploidies) { highest = std::max(highest, ploidies[sample]); });
  return highest;
}

}  // namespace plait::model
