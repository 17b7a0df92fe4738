#include "callers/phase/phase_sets.hpp"

#include "callers/phase/phase_graph.hpp"

namespace plait::phase {

InSet SegmentPhase::set_of(int group_pos) const {
  const auto found = std::ranges::lower_bound(groups, group_pos, {}, &std::pair<int, InSet>::first);
  return found != groups.end() && found->first == group_pos ? found->second : InSet();
}

/// Gives the groups of one cell after another their sets.
class SegmentPhaser::CellWork {
 public:
  CellWork(SegmentPhaser& phaser, PhaseRules rules) : out_(&phaser), graph_(*phaser.scaffold_, rules) {}

  void run(Range cell) {
    own_ = out_->scaffold_->within(cell);
    called_ = out_->called_->within(cell);
    if (own_.empty() && called_.empty()) return;
    context_ = graph_.solve(cell);
    placed_.clear();
    for (int group = called_.begin; group < called_.end; ++group)
      placed_.push_back(out_->called_ == out_->scaffold_ ? graph_[group] : place(group));
    sets_.clear();
    for (int group = called_.begin; group < called_.end; ++group) {
      const Member& member = placed_[group - called_.begin];
      if (member.component < 0) continue;
      const InSet in_set = set_for(member, out_->called_->groups[group]);
      if (member.size > 1 || std::ranges::count(placed_, member.component, &Member::component) > 1)
        out_->of_called_[group] = in_set;
    }
    for (int group = own_.begin; group < own_.end; ++group)
      out_->of_scaffold_[group] = set_for(graph_[group], out_->scaffold_->groups[group]);
  }

 private:
  /// Hangs a called group on the scaffold: on its own earlier call if that agrees, and otherwise on the best neighbour.
  [[nodiscard]] Member place(int group) const {
    constexpr int kNeighbours = 8;
    const HetGroup& called = out_->called_->groups[group];
    const auto agreement_with = [&](int other) {
      return agreement_of(out_->called_->links_of(group), out_->scaffold_->links_of(other));
    };
    const auto hung_on = [&](int other, Agreement agreement) {
      Member member = graph_[other];
      member.flipped = member.flipped != agreement.flips();
      return member;
    };
    int required = -1;
    const Range window = out_->scaffold_->within({called.place, called.place + 1});
    for (int other = window.begin; other < window.end; ++other) {
      if (out_->scaffold_->groups[other].anchors.begin != called.anchors.begin || graph_[other].size == 1) continue;
      if (const Agreement agreement = agreement_with(other); agreement.is_clean()) return hung_on(other, agreement);
      // Otherwise two sets could be named after this position.
      required = graph_[other].component;
    }
    Member best{-1};
    std::pair<bool, int> best_rank;
    const Range near = window.padded(kNeighbours).within(context_);
    for (int other = near.begin; other < near.end; ++other) {
      const Agreement agreement = agreement_with(other);
      const std::pair rank(!graph_[other].is_leaf && graph_[other].size > 1, agreement.weight());
      if (!agreement.is_enough() || rank <= best_rank || (required >= 0 && graph_[other].component != required))
        continue;
      best = hung_on(other, agreement);
      best_rank = rank;
    }
    return best;
  }

  /// The group before the cell that a component goes on from, or -1: the last, and if possible no leaf.
  [[nodiscard]] int earlier_in(int component) const {
    int leaf = -1;
    for (int group = own_.begin - 1; group >= context_.begin; --group) {
      if (graph_[group].component != component) continue;
      if (!graph_[group].is_leaf) return group;
      leaf = std::max(leaf, group);
    }
    return leaf;
  }

  /// The first group to ask for a component that starts here names its set.
  InSet set_for(const Member& member, const HetGroup& group) {
    auto known = std::ranges::find(sets_, member.component, &std::pair<int, InSet>::first);
    if (known == sets_.end()) {
      const int earlier = earlier_in(member.component);
      InSet first_chromosome{size_of(out_->phase_.sets), member.flipped != (group.side < 0)};
      if (earlier >= 0 && out_->of_scaffold_[earlier].set >= 0) {
        first_chromosome = out_->of_scaffold_[earlier];
        first_chromosome.flipped = first_chromosome.flipped != graph_[earlier].flipped;
      } else {
        SegmentPhase::Set& set = out_->phase_.sets.emplace_back(SegmentPhase::Set{{group.anchors.begin, group.id}, {}});
        if (earlier >= 0) {
          set.earlier = out_->scaffold_->groups[earlier].anchors.begin;
          out_->of_scaffold_[earlier] = {first_chromosome.set, first_chromosome.flipped != graph_[earlier].flipped};
        }
      }
      known = sets_.insert(sets_.end(), {member.component, first_chromosome});
    }
    return {known->second.set, known->second.flipped != member.flipped};
  }

  SegmentPhaser* out_;
  PhaseGraph graph_;
  Range context_;  ///< these two are indices of the scaffold
  Range own_;
  Range called_;
  std::vector<Member> placed_;               ///< for the cell's called groups; the component is -1 for none
  std::vector<std::pair<int, InSet>> sets_;  ///< by component
};

SegmentPhaser::SegmentPhaser(const HetGroups& scaffold, const HetGroups& called, PhaseRules rules,
                             std::span<const Range> cells)
    : scaffold_(&scaffold), called_(&called), of_scaffold_(scaffold.groups.size()), of_called_(called.groups.size()) {
  CellWork work(*this, rules);
  for (const Range run : cells) {
    for (int begin = run.begin; begin < run.end; begin += rules.cell) work.run({begin, begin + rules.cell});
  }
}

void SegmentPhaser::apply(std::span<Variant> records) const {
  const std::vector<HetGroup>& groups = called_->groups;
  int group = 0;
  for (Variant& record : records) {
    SampleCall& call = record.samples[0];
    if (call.side == 0) continue;
    while (group < size_of(groups) && groups[group].anchors.end <= record.pos) ++group;
    if (group == size_of(groups) || groups[group].anchors.begin >= record.end() || of_called_[group].set < 0) continue;
    const SetName& name = phase_.sets[of_called_[group].set].name;
    if ((call.side > 0) == of_called_[group].flipped) std::ranges::reverse(call.genotype);
    call.phase_set = name.pos;
    call.phase_id = name.id;
  }
}

SegmentPhase SegmentPhaser::take(const Segment& segment, bool with_reads) {
  phase_.contig = segment.contig;
  for (int group = 0; group < size_of(of_scaffold_); ++group) {
    if (of_scaffold_[group].set >= 0)
      phase_.groups.emplace_back(scaffold_->groups[group].anchors.begin, of_scaffold_[group]);
  }
  for (int group = 0; with_reads && group < size_of(of_called_); ++group) {
    const HetGroup& own = called_->groups[group];
    const int pos = own.anchors.begin;
    const InSet in_set = of_called_[group];
    if ((in_set.set < 0 && own.anchors.length() == 1) || !segment.wants({pos, pos + 1})) continue;
    const bool flipped = in_set.set < 0 ? own.side < 0 : in_set.flipped;
    for (const Link& link : called_->links_of(group))
      phase_.read_sides.push_back({link.name, pos, in_set.set < 0 ? pos : phase_.sets[in_set.set].name.pos,
                                   flipped ? -link.phred : link.phred});
  }
  return std::move(phase_);
}

}  // namespace plait::phase
