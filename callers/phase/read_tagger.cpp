#include "callers/phase/read_tagger.hpp"

namespace plait::phase {
namespace {

/// Unsure calls take part in tagging. Dense hets in deep reads each look like a paralog's until they are phased.
PhaseRules linking_all(PhaseRules rules) {
  rules.least_linking_quality = 0;
  return rules;
}

}  // namespace

ReadTagger::ReadTagger(const HetGroups& groups, PhaseRules rules)
    : groups_(&groups), rules_(rules), graph_(groups, linking_all(rules)) {
  read_of_link_.reserve(groups.links.size());
  for (const Link& link : groups.links)
    read_of_link_.push_back(reads_.try_emplace(link.name, size_of(reads_)).first->second);
}

void ReadTagger::add(int group, int sign, std::vector<int>& sums) const {
  const Extent links = groups_->groups[group].links;
  if (graph_[group].flipped) sign = -sign;
  for (u32 link = links.first; link < links.end(); ++link)
    sums[read_of_link_[link]] += sign * groups_->links[link].phred;
}

std::vector<int>& ReadTagger::sums_of(int component) {
  const auto [entry, is_new] = sums_.try_emplace(component, reads_.size());
  for (int group = context_.begin; is_new && group < context_.end; ++group) {
    if (graph_[group].component == component && is_trusted(group)) add(group, 1, entry->second);
  }
  return entry->second;
}

// The window's own groups are left out, or a false call would confirm itself.
void ReadTagger::tag(int place, std::span<const ReadSummary> reads, std::span<i8> tags) {
  /// One read in a hundred may be a chimera, or be tagged by a false call.
  constexpr int kMostOdds = 20;
  /// The components of so many groups on each side are tried, and the one that tells most is taken.
  constexpr int kNeighbours = 8;
  if (!cell_.contains(place)) {
    cell_ = Range{0, rules_.cell}.shifted(place / rules_.cell * rules_.cell);
    context_ = graph_.solve(cell_);
    sums_.clear();
  }
  const Range own = groups_->within({place, place + 1});
  const Range near = own.padded(kNeighbours).within(context_);
  std::vector<int> tried;
  std::vector<i8> found(reads.size());
  int most = 0;
  for (int group = near.begin; group < near.end; ++group) {
    const int component = graph_[group].component;
    if (own.contains(group) || !is_trusted(group) || std::ranges::count(tried, component) > 0) continue;
    tried.push_back(component);
    std::vector<int>& sums = sums_of(component);
    const auto add_own = [&](int sign) {
      for (int index = own.begin; index < own.end; ++index) {
        if (graph_[index].component == component && is_trusted(index)) add(index, sign, sums);
      }
    };
    add_own(-1);
    int total = 0;
    for (std::size_t read = 0; read < reads.size(); ++read) {
      const auto known = reads_.find(reads[read].name);
      const int odds = known == reads_.end() ? 0 : std::clamp(sums[known->second], -kMostOdds, kMostOdds);
      found[read] = static_cast<i8>(odds);
      total += std::abs(odds);
    }
    add_own(1);
    if (total <= most) continue;
    most = total;
    std::ranges::copy(found, tags.begin());
  }
  // Which chromosome is first follows from the indices of the groups, and must not change a result's last bit.
  const auto first = std::ranges::find_if(tags, [](i8 tag) { return tag != 0; });
  if (first != tags.end() && *first < 0)
    std::ranges::transform(tags, tags.begin(), [](i8 tag) { return static_cast<i8>(-tag); });
}

}  // namespace plait::phase
