#include "src/qc/plan.hpp"

#include <tuple>

namespace plait::qc {

Range Plan::parts_over(Interval interval) const {
  const auto first =
      std::ranges::upper_bound(parts, std::pair(interval.contig, interval.range.begin), {},
                               [](const Interval& part) { return std::pair(part.contig, part.range.end); });
  const auto end =
      std::ranges::lower_bound(parts, std::pair(interval.contig, interval.range.end), {},
                               [](const Interval& part) { return std::pair(part.contig, part.range.begin); });
  return {static_cast<int>(first - parts.begin()), static_cast<int>(end - parts.begin())};
}

Plan make_plan(std::span<const Contig> contigs, const RegionSet& called, std::vector<Target> targets) {
  std::erase_if(targets, [&](const Target& target) {
    return target.interval.range.empty() || !called.overlaps(target.interval.contig, target.interval.range);
  });
  std::ranges::stable_sort(targets, {}, [](const Target& target) {
    return std::tuple(target.interval.contig, target.interval.range.begin, target.interval.range.end);
  });
  std::vector<std::pair<int, int>> cuts;
  for (const auto& [interval, name] : targets)
    cuts.insert(cuts.end(), {{interval.contig, interval.range.begin}, {interval.contig, interval.range.end}});
  std::ranges::sort(cuts);

  Plan plan{{contigs.begin(), contigs.end()}, std::move(targets), {}, {0}};
  for (auto [contig, left] : called.intervals()) {
    while (!left.empty()) {
      const auto cut = std::ranges::upper_bound(cuts, std::pair(contig, left.begin));
      const Range part = cut == cuts.end() || cut->first != contig ? left : left.within({left.begin, cut->second});
      plan.parts.push_back({contig, part});
      plan.bases_before.push_back(plan.bases_before.back() + part.length());
      left.begin = part.end;
    }
  }
  return plan;
}

}  // namespace plait::qc
