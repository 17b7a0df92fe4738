#pragma once
// Finds the relative phase of the groups around a cell: a maximum spanning forest of the fragments that they share.

#include "callers/phase/het_groups.hpp"

namespace plait::phase {

/// The evidence of the fragments that two groups share, in Phred units.
struct Agreement {
  int same = 0;  ///< for their first haplotypes being one chromosome
  int opposite = 0;

  [[nodiscard]] int weight() const { return std::abs(same - opposite); }
  [[nodiscard]] int against() const { return std::min(same, opposite); }
  [[nodiscard]] bool flips() const { return opposite > same; }
  /// Whether it is strong, and no more contradicted than two true sites are.
  [[nodiscard]] bool is_clean() const;
  /// Whether it is enough to phase one group by another, if nothing is to depend on that.
  [[nodiscard]] bool is_enough() const;
  /// Whether it is enough to join two sets that nothing clean joins.
  [[nodiscard]] bool is_decisive() const;
};

Agreement agreement_of(std::span<const Link> one, std::span<const Link> other);

/// A group's place in the forest.
struct Member {
  int component = 0;         ///< the index of one of its groups
  bool flipped = false;      ///< whether its first haplotype is the component's second chromosome
  bool is_doubtful = false;  ///< it may be a false call: its GQ is low, or its fragments contradict a neighbour's
  bool is_leaf = false;      ///< no clean edge phases it, so it hangs on another group
  int size = 1;              ///< of the component
};

class PhaseGraph {
 public:
  /// `groups` must outlive it.
  PhaseGraph(const HetGroups& groups, PhaseRules rules);

  /// Returns the indices of the groups in the cell's context, for which `operator[]` holds until the next call.
  Range solve(Range cell);
  const Member& operator[](int group) const { return members_[group]; }

 private:
  struct Edge {
    int first;
    int second;
    Agreement agreement;
  };

  [[nodiscard]] bool may_link(int group) const {
    return groups_->groups[group].quality >= rules_.least_linking_quality;
  }
  void find_doubtful(Range context);
  /// Joins each group that is still alone by its heaviest edge.
  void hang_leaves();
  /// Shortens the path to the root, after which `component` is the root and `flipped` relative to it.
  Member& settle(int group);
  void unite(int child, int parent, bool flips);

  const HetGroups* groups_;
  PhaseRules rules_;
  std::vector<Edge> edges_;  ///< by `first`
  std::vector<Edge> near_;   ///< those of the context, the heaviest first
  std::vector<Member> members_;
  std::vector<int> margins_;  ///< by group
};

}  // namespace plait::phase
