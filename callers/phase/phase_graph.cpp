#include "callers/phase/phase_graph.hpp"

#include <array>
#include <tuple>

namespace plait::phase {

bool Agreement::is_clean() const {
  constexpr int kLeastWeight = 17;
  constexpr int kWeightPerContradiction = 5;
  return weight() >= kLeastWeight && weight() >= kWeightPerContradiction * against();
}

bool Agreement::is_enough() const {
  constexpr int kLeastWeight = 10;
  return weight() >= kLeastWeight;
}

bool Agreement::is_decisive() const {
  constexpr int kLeastWeight = 20;
  return weight() >= kLeastWeight;
}

// A fragment's odds for one relative phase are about the lower of its odds at the two groups.
Agreement agreement_of(std::span<const Link> one, std::span<const Link> other) {
  Agreement agreement;
  for (std::size_t i = 0, j = 0; i < one.size() && j < other.size();) {
    const Link a = one[i];
    const Link b = other[j];
    const int weight = a.name == b.name ? std::min(std::abs(a.phred), std::abs(b.phred)) : 0;
    const int if_same = (a.phred ^ b.phred) >= 0 ? weight : 0;
    agreement.same += if_same;
    agreement.opposite += weight - if_same;
    i += a.name <= b.name ? 1 : 0;
    j += b.name <= a.name ? 1 : 0;
  }
  return agreement;
}

PhaseGraph::PhaseGraph(const HetGroups& groups, PhaseRules rules)
    : groups_(&groups), rules_(rules), members_(groups.groups.size()), margins_(groups.groups.size()) {
  // A group is compared with the next few, and with some further ones that bridge a cluster of false calls.
  static constexpr std::array kSteps = {1, 2, 3, 4, 6, 10, 16, 32};
  const std::vector<HetGroup>& all = groups.groups;
  for (int first = 0; first < size_of(all); ++first) {
    for (const int step : kSteps) {
      const int second = first + step;
      if (second >= size_of(all) || all[second].place - all[first].place > rules.reach) break;
      const Agreement agreement = agreement_of(groups.links_of(first), groups.links_of(second));
      if (agreement.same + agreement.opposite > 0) edges_.push_back({first, second, agreement});
    }
  }
}

Range PhaseGraph::solve(Range cell) {
  const Range context = groups_->within(rules_.context_of(cell));
  near_.clear();
  for (auto edge = std::ranges::lower_bound(edges_, context.begin, {}, &Edge::first);
       edge != edges_.end() && edge->first < context.end; ++edge) {
    if (edge->second < context.end) near_.push_back(*edge);
  }
  std::ranges::sort(near_, {},
                    [](const Edge& edge) { return std::tuple(-edge.agreement.weight(), edge.first, edge.second); });
  for (int group = context.begin; group < context.end; ++group) members_[group] = {group, false, !may_link(group)};
  find_doubtful(context);
  for (const auto& [first, second, agreement] : near_) {
    if (agreement.is_clean() && !members_[first].is_doubtful && !members_[second].is_doubtful)
      unite(second, first, agreement.flips());
  }
  hang_leaves();
  // Between two long reads' sets there is often one indel in a repeat, which some reads contradict.
  for (const auto& [first, second, agreement] : near_) {
    if (!rules_.has_long_reads || !agreement.is_decisive()) break;
    if (may_link(first) && may_link(second)) unite(second, first, agreement.flips());
  }
  for (int group = context.begin; group < context.end; ++group)
    members_[group].size = members_[settle(group).component].size;
  return context;
}

void PhaseGraph::hang_leaves() {
  for (const auto& [first, second, agreement] : near_) {
    if (!agreement.is_enough()) break;
    const auto is_alone = [&](int group) { return members_[settle(group).component].size == 1; };
    const bool first_hangs = is_alone(first) && (!is_alone(second) || members_[first].is_doubtful);
    const int leaf = first_hangs ? first : second;
    const int stem = first_hangs ? second : first;
    if (!is_alone(leaf) || members_[stem].is_leaf) continue;
    members_[leaf].is_leaf = true;
    unite(leaf, stem, agreement.flips());
  }
}

// A true site beside a false one is contradicted too, but has a cleaner edge to another true one.
void PhaseGraph::find_doubtful(Range context) {
  std::fill(margins_.begin() + context.begin, margins_.begin() + context.end, 0);
  for (const auto& [first, second, agreement] : near_) {
    if (!agreement.is_clean()) continue;
    for (const int group : {first, second}) margins_[group] = std::max(margins_[group], agreement.weight());
  }
  for (const auto& [first, second, agreement] : near_) {
    if (agreement.is_clean() || agreement.against() <= kMostLink) continue;
    for (const int group : {first, second}) members_[group].is_doubtful |= agreement.against() > margins_[group];
  }
}

Member& PhaseGraph::settle(int group) {
  Member& own = members_[group];
  while (members_[own.component].component != own.component) {
    own.flipped = own.flipped != members_[own.component].flipped;
    own.component = members_[own.component].component;
  }
  return own;
}

void PhaseGraph::unite(int child, int parent, bool flips) {
  int lower = settle(child).component;
  int upper = settle(parent).component;
  if (lower == upper) return;
  if (members_[lower].size > members_[upper].size) std::swap(lower, upper);
  members_[lower].flipped = (members_[child].flipped != members_[parent].flipped) != flips;
  members_[lower].component = upper;
  members_[upper].size += members_[lower].size;
}

}  // namespace plait::phase
