#pragma once
// Finds the branches of a pruned graph: walks that leave the reference and rejoin it. A walk follows the heaviest
// edges, and each lighter fork starts one more. Dead ends (GATK's dangling ends) are joined by their last bases.

#include <array>

#include "graph/branch.hpp"
#include "graph/kmer_graph.hpp"

namespace plait::graph {

struct Walk {
  int length;
  std::array<u8, kMaxBranchLength> bases;  ///< in walking order
};

struct WalkScratch {
  /// For each reference k-mer, the bases that lead off the reference: forward in bits 0-3, backward in bits 4-7.
  std::array<u8, kMaxWindowLength> exits;
  std::array<Walk, kMaxWalksPerExit> queue;
  int queued;
  u32 walks;
  Range rejoined;  ///< the last branch's `left` and `right`
  bool cyclic;
  bool capped;
};

template <LaneGroup Lanes>
class BranchWalker {
 public:
  PLAIT_HD BranchWalker(Lanes lanes, const KmerGraph<Lanes>& graph, Bases ref, WalkScratch& scratch)
      : lanes_(lanes), graph_(&graph), ref_(ref), k_(graph.shape().k()), scratch_(&scratch) {}

  /// All lanes call `take(branch)` for each branch: first those found walking forward, then the rest walking backward.
  template <class Take>
  PLAIT_HD void run(Take take) {
    find_exits();
    for (int side = 0; side < 2; ++side) {
      for (int anchor = 0; anchor + k_ <= size_of(ref_); ++anchor) {
        const int exits = (scratch_->exits[anchor] >> (4 * side)) & 15;
        for (u8 base = 0; (exits >> base) != 0; ++base) {
          if (has_bit(exits, base)) follow_exit({anchor, static_cast<Direction>(side)}, base, take);
        }
      }
    }
  }

 private:
  struct Start {
    int anchor;
    Direction direction;
  };

  /// The edges that can follow a k-mer.
  struct Choices {
    std::array<Edge*, 4> novel{};
    int heaviest = -1;
    int reference_edges = 0;
    int place = 0;
  };

  static constexpr u32 kQueued = ~0U;

  PLAIT_HD void find_exits() {
    lanes_.once([&] {
      scratch_->walks = 0;
      scratch_->cyclic = graph_->reference_repeats();
      scratch_->capped = false;
    });
    lanes_.each(size_of(ref_), [&](int pos) { scratch_->exits[pos] = 0; });
    graph_->each_reference_kmer(ref_, [&](int pos, Kmer kmer) {
      if (graph_->find(kmer)->place == Edge::kRepeated) return true;
      for (int exit = 0; exit < 8; ++exit) {
        const Edge* edge = graph_->find(graph_->shape().step(kmer, static_cast<Direction>(exit / 4), exit % 4));
        if (edge != nullptr && edge->is_kept_novel()) scratch_->exits[pos] |= 1U << exit;
      }
      return true;
    });
  }

  template <class Take>
  PLAIT_HD void follow_exit(Start start, u8 base, Take& take) {
    lanes_.once([&] {
      const Kmer first = graph_->shape().step(graph_->shape().at(ref_, start.anchor), start.direction, base);
      const bool walked = start.direction == Direction::kBackward && graph_->find(first)->tally != 0;
      scratch_->queued = walked ? 0 : 1;
      scratch_->queue[0].length = 1;
      scratch_->queue[0].bases[0] = base;
    });
    for (int index = 0; index < scratch_->queued; ++index) {
      Walk& walk = scratch_->queue[index];
      if (lanes_.once([&] { return finish(start, walk) ? 1 : 0; }) == 0) continue;
      take(Branch{ref_, scratch_->rejoined.begin, scratch_->rejoined.end, Bases(walk.bases.data(), walk.length)});
    }
  }

  /// Extends a queued walk along the heaviest edges. True if it made a branch, now in reference order.
  PLAIT_HD bool finish(Start start, Walk& walk) {
    if (scratch_->walks == kMaxWalksPerGraph) return give_up(scratch_->capped);
    const u32 mark = ++scratch_->walks;
    Kmer kmer = graph_->shape().at(ref_, start.anchor);
    for (int step = 0;; ++step) {
      if (step == walk.length) {
        const Choices choices = choices_after(kmer, start.direction);
        if (choices.reference_edges > 0) return rejoin(start, choices, walk);
        if (choices.heaviest < 0) return recover_tip(start, walk);
        if (step == kMaxBranchLength) {
          scratch_->capped = true;
          return recover_tip(start, walk);
        }
        queue_forks(choices, walk);
        walk.bases[walk.length++] = choices.heaviest;
      }
      kmer = graph_->shape().step(kmer, start.direction, walk.bases[step]);
      Edge& edge = *graph_->find(kmer);
      if (edge.tally == mark) return give_up(scratch_->cyclic);
      edge.tally = mark;
    }
  }

  PLAIT_HD static bool give_up(bool& reason) {
    reason = true;
    return false;
  }

  [[nodiscard]] PLAIT_HD Choices choices_after(Kmer kmer, Direction direction) const {
    Choices choices;
    int weight = 0;
    for (u8 base = 0; base < 4; ++base) {
      Edge* edge = graph_->find(graph_->shape().step(kmer, direction, base));
      if (edge == nullptr) continue;
      if (edge->place != Edge::kNovel) {
        ++choices.reference_edges;
        choices.place = edge->place;
      } else if (edge->weight > 0) {
        choices.novel[base] = edge;
        if (edge->weight > weight) choices.heaviest = base;
        weight = max_of<int>(weight, edge->weight);
      }
    }
    return choices;
  }

  /// Each lighter edge starts only one walk, so the number of walks grows with the edges and not their combinations.
  PLAIT_HD void queue_forks(const Choices& choices, const Walk& walk) {
    for (u8 base = 0; base < 4; ++base) {
      Edge* edge = choices.novel[base];
      if (edge == nullptr || base == choices.heaviest || edge->tally != 0) continue;
      if (scratch_->queued == kMaxWalksPerExit) {
        scratch_->capped = true;
        continue;
      }
      edge->tally = kQueued;
      Walk& fork = scratch_->queue[scratch_->queued++];
      for (int i = 0; i < walk.length; ++i) fork.bases[i] = walk.bases[i];
      fork.bases[walk.length] = base;
      fork.length = walk.length + 1;
    }
  }

  PLAIT_HD bool rejoin(Start start, const Choices& choices, Walk& walk) {
    if (choices.reference_edges > 1 || choices.place == Edge::kRepeated) return give_up(scratch_->cyclic);
    const bool forward = start.direction == Direction::kForward;
    // Rejoining behind the start closes a cycle. One pass around it is a tandem duplication.
    if (forward ? choices.place <= start.anchor : choices.place >= start.anchor) scratch_->cyclic = true;
    to_reference_order(start, walk);
    scratch_->rejoined =
        forward ? Range{start.anchor + k_, choices.place + k_ - 1} : Range{choices.place + 1, start.anchor};
    return true;
  }

  PLAIT_HD bool recover_tip(Start start, Walk& walk) {
    if (walk.length <= kTipAnchor) return false;
    if (join_tip(start, kTipAnchor, walk)) return true;
    const int shortest = max_of(kLongTip, walk.length / 2);
    while (--walk.length >= shortest) {
      if (join_tip(start, kLongTipAnchor, walk)) return true;
    }
    return false;
  }

  /// Joins a dead end to the nearest place that has its last `anchor` bases; a deletion wins over an equal insertion.
  PLAIT_HD bool join_tip(Start start, int anchor, Walk& walk) {
    const bool forward = start.direction == Direction::kForward;
    for (int attempt = 0; attempt <= 2 * kMaxTipShift; ++attempt) {
      const int replaced = walk.length + (attempt % 2 == 1 ? (attempt + 1) / 2 : -attempt / 2);
      const Range gap = forward ? Range{start.anchor + k_, start.anchor + k_ + replaced}
                                : Range{start.anchor - replaced, start.anchor};
      const int pos = forward ? gap.end - anchor : gap.begin;
      if (pos < 0 || pos + anchor > size_of(ref_)) continue;
      int same = 0;
      while (same < anchor &&
             ref_[pos + same] == walk.bases[forward ? walk.length - anchor + same : walk.length - 1 - same])
        ++same;
      if (same < anchor) continue;
      to_reference_order(start, walk);
      scratch_->rejoined = gap;
      return true;
    }
    return false;
  }

  PLAIT_HD static void to_reference_order(Start start, Walk& walk) {
    if (start.direction == Direction::kForward) return;
    for (int low = 0, high = walk.length - 1; low < high; ++low, --high) {
      const u8 base = walk.bases[low];
      walk.bases[low] = walk.bases[high];
      walk.bases[high] = base;
    }
  }

  Lanes lanes_;
  const KmerGraph<Lanes>* graph_;
  Bases ref_;
  int k_;
  WalkScratch* scratch_;
};

}  // namespace plait::graph
