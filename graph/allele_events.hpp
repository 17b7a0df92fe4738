#pragma once

#include <memory>
#include <vector>

#include "graph/branch_aligner.hpp"

namespace plait::graph {

/// The events that turn `ref` into `haplotype`, as assembly would find them: in order, and not left-aligned yet. None
/// if the part that differs is too large to align.
inline std::vector<Event> events_between(Bases ref, Bases haplotype) {
  std::vector<Event> events;
  const auto diagonals = std::make_unique<AlignDiagonals>();
  const auto trace = std::make_unique<AlignTrace>();
  BranchAligner(SerialLanes(), {ref, 0, size_of(ref), haplotype}, *diagonals, *trace)
      .run([&](const Event& event, int /*branch_pos*/) { events.insert(events.begin(), event); });
  return events;
}

}  // namespace plait::graph
