#pragma once
// Assigns the reads of a window to the two chromosomes, by the heterozygous sites that they span in other windows.

#include <boost/unordered/unordered_map.hpp>
#include <map>

#include "callers/phase/phase_graph.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::phase {

class ReadTagger {
 public:
  /// `groups` must outlive it.
  ReadTagger(const HetGroups& groups, PhaseRules rules);

  /// Sets ScoredWindow::tags for the window at `place`. Windows are quickest in order.
  void tag(int place, std::span<const ReadSummary> reads, std::span<i8> tags);

 private:
  [[nodiscard]] bool is_trusted(int group) const { return !graph_[group].is_leaf && !graph_[group].is_doubtful; }
  void add(int group, int sign, std::vector<int>& sums) const;
  /// By read, the sum of the links to the component's trusted groups.
  std::vector<int>& sums_of(int component);

  const HetGroups* groups_;
  PhaseRules rules_;
  PhaseGraph graph_;
  boost::unordered_map<u32, int> reads_;  ///< an index for each name
  std::vector<int> read_of_link_;
  Range cell_;
  Range context_;
  std::map<int, std::vector<int>> sums_;  ///< by component, in this cell
};

}  // namespace plait::phase
