#include "callers/phase/set_joiner.hpp"

#include <utility>

namespace plait::phase {

void rename_sets(std::span<const Renaming> renamings, int sample, std::span<Variant> records) {
  if (renamings.empty()) return;
  for (Variant& record : records) {
    SampleCall& call = record.samples[sample];
    const auto own = std::ranges::find(renamings, call.phase_set.value_or(-1), &Renaming::from);
    if (own == renamings.end()) continue;
    call.phase_set = own->to.pos;
    call.phase_id = own->to.id;
    if (own->flips) std::ranges::reverse(call.genotype);
  }
}

void rename_sets(std::span<const Renaming> renamings, std::span<ReadSide> read_sides) {
  for (ReadSide& side : read_sides) {
    const auto own = std::ranges::find(renamings, side.set, &Renaming::from);
    if (own != renamings.end()) side = {side.name, side.pos, own->to.pos, own->flips ? -side.phred : side.phred};
  }
}

std::vector<Renaming> SetJoiner::join(const SegmentPhase& segment) {
  /// No group goes on from one that is further back.
  constexpr int kMemory = 250'000;
  if (std::exchange(contig_, segment.contig) != segment.contig) groups_.clear();
  std::vector<Renaming> renamings;
  std::vector<Known> sets;
  for (const auto& [name, earlier] : segment.sets) {
    const auto known = earlier ? groups_.find(*earlier) : groups_.end();
    if (known == groups_.end()) {
      sets.push_back({name, false, earlier});
      continue;
    }
    const bool flips = known->second.flipped != segment.set_of(known->first).flipped;
    sets.push_back({known->second.name, flips, known->second.missing});
    renamings.push_back({name.pos, known->second.name, flips});
  }
  if (segment.groups.empty()) return renamings;
  const int oldest = segment.groups.back().first - kMemory;
  groups_.erase(groups_.begin(), groups_.lower_bound(oldest));
  for (const auto& [pos, in_set] : segment.groups) {
    const Known& set = sets[in_set.set];
    if (pos >= oldest)
      groups_.try_emplace(groups_.end(), pos, Known{set.name, set.flipped != in_set.flipped, set.missing});
  }
  return renamings;
}

bool SetJoiner::lacks_a_start(int first, int recent) const {
  return std::any_of(groups_.lower_bound(recent), groups_.end(),
                     [&](const auto& group) { return group.second.missing.value_or(first) < first; });
}

}  // namespace plait::phase
