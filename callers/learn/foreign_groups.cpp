#include "callers/learn/foreign_groups.hpp"

#include <algorithm>
#include <cmath>

// At a site, the squared difference between a group's ALT fraction and that of the rest has an unbiased estimate
// (Patterson's f2). Its sum over sites is 0 for one individual, whatever the ploidy and contamination. Over the sum of
// 4 p (1 - p), it is about 0.4 for strangers and 0.2 for parent and child.
namespace plait::learn {
namespace {

/// Sites within this many bases share fragments, so they are one observation.
constexpr int kSharedFragmentBases = 400;
constexpr double kMinStandardErrors = 3.5;
constexpr double kMinDistance = 0.08;

struct GroupDistance {
  double sum = 0;
  double squares = 0;  ///< of the observations
  double open = 0;     ///< the observation that is being summed
  double diversity = 0;
  i64 fragments = 0;

  void add(AlleleReads own, AlleleReads rest) {
    fragments += own.depth();
    if (own.depth() < 2 || rest.depth() < 2) return;
    const auto fraction = [](AlleleReads reads) { return static_cast<double>(reads.alt) / reads.depth(); };
    const auto variance = [&](AlleleReads reads) { return fraction(reads) * (1 - fraction(reads)); };
    open += std::pow(fraction(own) - fraction(rest), 2) - (variance(own) / (own.depth() - 1)) -
            (variance(rest) / (rest.depth() - 1));
    diversity += 4 * variance(own + rest);
  }

  void close() {
    sum += open;
    squares += open * open;
    open = 0;
  }

  [[nodiscard]] double distance() const { return sum / diversity; }
  [[nodiscard]] bool is_foreign() const {
    return sum > kMinStandardErrors * std::sqrt(squares) && sum > kMinDistance * diversity;
  }
};

/// Compares each group with all others, without those that are `left_out`.
std::map<int, GroupDistance> distances_of(std::span<const AlleleCensus> cells, std::span<const int> left_out) {
  std::map<int, GroupDistance> groups;
  const auto close_all = [&] { std::ranges::for_each(groups, [](auto& group) { group.second.close(); }); };
  for (const AlleleCensus& cell : cells) {
    int first = -kSharedFragmentBases;
    for (const SnpSite& site : cell.sites) {
      if (site.pos - first >= kSharedFragmentBases) {
        close_all();
        first = site.pos;
      }
      AlleleReads all = site.all;
      for (const int group : left_out) all = site.by_group.contains(group) ? all - site.by_group.at(group) : all;
      for (const auto& [group, own] : site.by_group) {
        if (std::ranges::count(left_out, group) == 0) groups[group].add(own, all - own);
      }
    }
  }
  close_all();
  return groups;
}

}  // namespace

// A foreign group also makes the others differ from their rest, though less. So the most distant is removed first.
std::vector<int> find_foreign_groups(std::span<const AlleleCensus> cells) {
  std::vector<int> foreign;
  while (true) {
    std::map<int, GroupDistance> groups = distances_of(cells, foreign);
    i64 fragments = 0;
    for (const auto& [group, own] : groups) fragments += own.fragments;
    std::erase_if(groups, [&](const auto& group) {
      return !group.second.is_foreign() || 2 * group.second.fragments > fragments;
    });
    if (groups.empty()) return foreign;
    foreign.push_back(
        std::ranges::max_element(groups, {}, [](const auto& group) { return group.second.distance(); })->first);
  }
}

}  // namespace plait::learn
