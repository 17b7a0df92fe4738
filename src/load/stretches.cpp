#include "src/load/stretches.hpp"

#include <algorithm>

namespace plait::load {

std::vector<Stretch> stretches_of(std::span<const Interval> intervals, int count, int step) {
  i64 total = 0;
  for (const Interval& interval : intervals) total += interval.range.length();
  const i64 size = ((total / count / step) + 1) * step;
  std::vector<Stretch> stretches(count);
  i64 before = 0;
  for (auto [contig, left] : intervals) {
    while (!left.empty()) {
      const auto length = static_cast<int>(std::min<i64>(left.length(), size - (before % size)));
      stretches[before / size].push_back({contig, {left.begin, left.begin + length}});
      left.begin += length;
      before += length;
    }
  }
  for (Stretch& stretch : stretches) std::ranges::reverse(stretch);
  return stretches;
}

std::vector<Stretch> stretches_of(std::span<const Contig> contigs, const fasta::Reference& reference, int count,
                                  int step) {
  std::vector<Interval> whole(contigs.size());
  for (int contig = 0; contig < size_of(contigs); ++contig) whole[contig] = {contig, {0, contigs[contig].length}};
  std::vector<Stretch> stretches = stretches_of(whole, count, step);
  for (Stretch& stretch : stretches)
    std::erase_if(stretch, [&](const Interval& part) { return !reference.has(contigs[part.contig].name); });
  return stretches;
}

}  // namespace plait::load
