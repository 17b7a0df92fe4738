#include "graph/oracle/steps.hpp"

#include <algorithm>
#include <array>

#include "graph/rules.hpp"

namespace plait::graph::oracle {
namespace {

enum State : u8 { kMatch, kDeletion, kInsertion };
using Costs = std::array<int, 3>;
constexpr int kImpossible = 1'000'000;

State cheapest(const Costs& costs) { return static_cast<State>(std::ranges::min_element(costs) - costs.begin()); }

/// Gaps are affine, and open only after a match.
std::vector<std::vector<Costs>> costs_of(const std::string& ref, const std::string& alt) {
  std::vector cost(ref.size() + 1, std::vector(alt.size() + 1, Costs{kImpossible, kImpossible, kImpossible}));
  cost[0][0][kMatch] = 0;
  const Range band =
      ref.empty() || alt.empty() ? Range{-size_of(ref), size_of(alt) + 1} : band_of(size_of(ref), size_of(alt));
  const auto gap_cost = [](const Costs& before, State gap) {
    return std::min(before[gap], before[kMatch] + kGapOpenCost) + kGapExtendCost;
  };
  for (std::size_t i = 0; i <= ref.size(); ++i) {
    for (std::size_t j = 0; j <= alt.size(); ++j) {
      if (!band.contains(static_cast<int>(j) - static_cast<int>(i))) continue;
      if (i > 0) cost[i][j][kDeletion] = gap_cost(cost[i - 1][j], kDeletion);
      if (j > 0) cost[i][j][kInsertion] = gap_cost(cost[i][j - 1], kInsertion);
      if (i == 0 || j == 0) continue;
      cost[i][j][kMatch] = std::ranges::min(cost[i - 1][j - 1]) + (ref[i - 1] == alt[j - 1] ? 0 : kMismatchCost);
    }
  }
  return cost;
}

/// One State a column, from right to left. Gaps lie leftmost.
std::vector<State> columns_of(const std::string& ref, const std::string& alt) {
  const std::vector<std::vector<Costs>> cost = costs_of(ref, alt);
  const auto gap_source = [](const Costs& before, State gap) {
    return before[gap] <= before[kMatch] + kGapOpenCost ? gap : kMatch;
  };
  std::vector<State> columns;
  State state = cheapest(cost.back().back());
  for (std::size_t i = ref.size(), j = alt.size(); i + j > 0;) {
    columns.push_back(state);
    if (state != kInsertion) --i;
    if (state != kDeletion) --j;
    state = state == kMatch ? cheapest(cost[i][j]) : gap_source(cost[i][j], state);
  }
  return columns;
}

/// Adds the replacement of `removed` by `added`, unless it is no change or cannot be an event.
void add_event(int pos, int haplotype_pos, const std::string& removed, const std::string& added,
               std::vector<PlacedEvent>& events) {
  if (removed == added || added.find('N') != std::string::npos) return;
  if (std::max(size_of(removed), size_of(added)) > kMaxIndelLength) return;
  Event event = Event::insertion(pos, size_of(added), [&](int i) { return encode_base(added[i]); });
  event.ref_length = removed.size();
  events.push_back({event, haplotype_pos});
}

}  // namespace

std::optional<std::vector<PlacedEvent>> align(const std::string& ref, const std::string& haplotype) {
  std::string old_part = ref;
  std::string new_part = haplotype;
  while (!old_part.empty() && !new_part.empty() && old_part.back() == new_part.back()) {
    old_part.pop_back();
    new_part.pop_back();
  }
  int pos = size_of(old_part);
  int haplotype_pos = size_of(new_part);
  const auto prefix = std::ranges::mismatch(old_part, new_part).in1 - old_part.begin();
  old_part.erase(0, prefix);
  new_part.erase(0, prefix);

  if (!old_part.empty() && !new_part.empty() && band_of(size_of(old_part), size_of(new_part)).empty()) return {};

  std::vector<PlacedEvent> events;
  const std::vector<State> columns = columns_of(old_part, new_part);
  for (std::size_t first = 0, last = 1; first < columns.size(); first = last++) {
    while (columns[first] != kMatch && last < columns.size() && columns[last] == columns[first]) ++last;
    const int removed = columns[first] == kInsertion ? 0 : static_cast<int>(last - first);
    const int added = columns[first] == kDeletion ? 0 : static_cast<int>(last - first);
    pos -= removed;
    haplotype_pos -= added;
    add_event(pos, haplotype_pos, ref.substr(pos, removed), haplotype.substr(haplotype_pos, added), events);
  }
  return events;
}

}  // namespace plait::graph::oracle
