#include "callers/callable/base_states.hpp"

namespace plait::callable {
namespace {

/// What the genotyper says of a base. Where records overlap, the last in this order holds.
enum class Ruling : u8 { kConfident, kWeak, kUnresolved };

struct RuledRange {
  Range range;
  Ruling ruling;
};

Ruling ruling_of(const Variant& record) {
  const SampleCall& call = record.samples[0];
  if (record.is_rejected() || record.filters.has(VcfFilter::kConflict)) return Ruling::kUnresolved;
  const bool is_called = !call.genotype.empty() && (record.passes() || !record.has_alt(call));
  if (is_called && call.quality >= kCallableQuality) return Ruling::kConfident;
  // From this depth, it is not for want of reads that a genotype is in doubt.
  constexpr int kAmpleDepth = 20;
  return call.depth >= kAmpleDepth ? Ruling::kUnresolved : Ruling::kWeak;
}

/// Sorted and disjoint. It sweeps over the ends of the ranges, and counts those that are open with each ruling.
std::vector<RuledRange> ruled_ranges(std::span<const Variant> gvcf, std::span<const Range> unresolved) {
  struct Edge {
    int pos;
    int change;
    Ruling ruling;
  };
  std::vector<Edge> edges;
  const auto add = [&](Range range, Ruling ruling) {
    edges.insert(edges.end(), {{range.begin, 1, ruling}, {range.end, -1, ruling}});
  };
  for (const Variant& record : gvcf) add({record.pos, record.end()}, ruling_of(record));
  for (const Range range : unresolved) add(range, Ruling::kUnresolved);
  std::ranges::sort(edges, {}, &Edge::pos);
  std::vector<RuledRange> ruled;
  std::array<int, 3> open{};
  for (std::size_t index = 0; index + 1 < edges.size(); ++index) {
    open[static_cast<int>(edges[index].ruling)] += edges[index].change;
    const Range range{edges[index].pos, edges[index + 1].pos};
    int strongest = size_of(open) - 1;
    while (strongest >= 0 && open[strongest] <= 0) --strongest;
    if (strongest >= 0 && !range.empty()) ruled.push_back({range, static_cast<Ruling>(strongest)});
  }
  return ruled;
}

BaseState state_under(Ruling ruling, BaseState aligned) {
  using enum BaseState;
  if (aligned == kRefN || aligned == kExcessDepth) return aligned;
  if (ruling == Ruling::kConfident) return kCallable;
  if (aligned == kNoReads || aligned == kLowMapq) return aligned;
  return ruling == Ruling::kUnresolved ? kUnresolved : kLowDepth;
}

}  // namespace

void append_run(StateRun run, std::vector<StateRun>& runs) {
  if (run.range.empty()) return;
  if (!runs.empty() && runs.back().state == run.state && runs.back().range.end == run.range.begin) {
    runs.back().range.end = run.range.end;
  } else {
    runs.push_back(run);
  }
}

void append_unread(Range range, RefView ref, std::vector<StateRun>& runs) {
  while (!range.empty()) {
    const Bases left = ref.of(range);
    const bool is_n = left[0] == kN;
    const auto end =
        is_n ? std::ranges::find_if(left, [](u8 base) { return base != kN; }) : std::ranges::find(left, kN);
    const Range part{range.begin, range.begin + static_cast<int>(end - left.begin())};
    append_run({part, is_n ? BaseState::kRefN : BaseState::kNoReads}, runs);
    range.begin = part.end;
  }
}

std::vector<StateRun> with_calls(std::span<const StateRun> runs, std::span<const Variant> gvcf,
                                 std::span<const Range> unresolved) {
  const std::vector<RuledRange> ruled = ruled_ranges(gvcf, unresolved);
  std::vector<StateRun> result;
  auto first = ruled.begin();
  for (auto [left, state] : runs) {
    while (first != ruled.end() && first->range.end <= left.begin) ++first;
    for (auto next = first; next != ruled.end() && next->range.begin < left.end; ++next) {
      const Range part = next->range.within(left);
      append_run({{left.begin, part.begin}, state}, result);
      append_run({part, state_under(next->ruling, state)}, result);
      left.begin = part.end;
    }
    append_run({left, state}, result);
  }
  return result;
}

}  // namespace plait::callable
