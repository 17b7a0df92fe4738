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
  /// By direction, four bits for each reference k-mer: the bases that lead off the reference from it.
  std::array<std::array<u32, kMaxWindowLength / 8>, 2> exits;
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
    link_edges();
    for (int side = 0; side < 2; ++side) {
      for (int word = 0; word < exit_words(); ++word) {
        for (u32 left = scratch_->exits[side][word]; left != 0; left &= left - 1) {
          const int exit = lowest_bit(left);
          follow_exit({(8 * word) + (exit / 4), static_cast<Direction>(side)}, exit % 4, take);
        }
      }
    }
  }

 private:
  struct Start {
    int anchor;
    Direction direction;
  };

  enum class WalkEnd : u8 { kNone, kRejoined, kDead, kGivenUp };

  /// The edges that can follow a k-mer.
  struct Choices {
    u32 novel = 0;  ///< a mask of the bases that lead to a kept novel edge
    int heaviest = -1;
    Edge* heaviest_edge = nullptr;
    int reference_edges = 0;
    int place = 0;
  };

  static constexpr u8 kQueued = 255;
  static_assert(kMaxWalksPerGraph < kQueued);

  /// Most edges have just one way on. An edge's tally then has a link for that direction, forward in its lower half:
  /// kLinked, the next edge's slot and its base. Walks follow links without hashing.
  static constexpr u32 kLinked = 0x8000;
  static constexpr u32 kLinkableSlots = kLinked / 4;

  [[nodiscard]] PLAIT_HD int exit_words() const { return (size_of(ref_) + 7) / 8; }

  /// Sets the links and the exits.
  PLAIT_HD void link_edges() {
    lanes_.once([&] {
      scratch_->walks = 0;
      scratch_->cyclic = graph_->reference_repeats();
      scratch_->capped = false;
    });
    lanes_.each(exit_words(), [&](int word) { scratch_->exits[0][word] = scratch_->exits[1][word] = 0; });
    graph_->each_kept_novel([&](Kmer kmer, Edge& edge) {
      u32 links = 0;
      for (int side = 0; side < 2; ++side) {
        // From a reference edge on this side, the novel edge is an exit in the other direction.
        const int base_back = graph_->shape().end_base(kmer, static_cast<Direction>(1 - side));
        const Choices choices = choices_after(kmer, static_cast<Direction>(side), [&](int place) {
          if (place != Edge::kRepeated)
            Lanes::add(scratch_->exits[1 - side][place / 8], 1U << ((place % 8 * 4) + base_back));
        });
        if (choices.reference_edges > 0 || count_bits(choices.novel) != 1) continue;
        const auto slot = static_cast<u32>(choices.heaviest_edge - graph_->table().data());
        if (slot < kLinkableSlots) links |= (kLinked | (slot << 2) | choices.heaviest) << (16 * side);
      }
      edge.tally = links;
    });
  }

  template <class Take>
  PLAIT_HD void follow_exit(Start start, u8 base, Take& take) {
    const Kmer anchor = graph_->shape().at(ref_, start.anchor);
    if (start.direction == Direction::kBackward && graph_->find(graph_->shape().prepend(anchor, base))->mark() != 0)
      return;
    lanes_.once([&] {
      scratch_->queued = 1;
      scratch_->queue[0].length = 1;
      scratch_->queue[0].bases[0] = base;
    });
    for (int index = 0; index < scratch_->queued; ++index) {
      Walk& walk = scratch_->queue[index];
      const auto end = static_cast<WalkEnd>(lanes_.once([&] { return static_cast<int>(finish(start, anchor, walk)); }));
      if (end == WalkEnd::kGivenUp || (end == WalkEnd::kDead && !recover_tip(start, walk))) continue;
      if (start.direction == Direction::kBackward) reverse(walk);
      take(Branch{ref_, scratch_->rejoined.begin, scratch_->rejoined.end, Bases(walk.bases.data(), walk.length)});
    }
  }

  /// Extends a queued walk along the heaviest edges. `kmer` is the reference's at the start.
  PLAIT_HD WalkEnd finish(Start start, Kmer kmer, Walk& walk) {
    if (scratch_->walks == kMaxWalksPerGraph) return give_up(scratch_->capped);
    const u8 mark = ++scratch_->walks;
    u32 link = 0;
    for (int step = 0, length = walk.length;; ++step) {
      if (step == length) {
        if (link == 0 || step == kMaxBranchLength) {
          walk.length = length;
          if (const WalkEnd end = choose(start, kmer, walk); end != WalkEnd::kNone) return end;
        }
        if (link != 0) walk.bases[step] = link & 3;
        ++length;
      }
      kmer = graph_->shape().step(kmer, start.direction, link != 0 ? link & 3 : walk.bases[step]);
      // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each base of a walk was chosen from an edge
      Edge& edge = link != 0 ? graph_->table()[(link - kLinked) >> 2] : *graph_->find(kmer);
      if (edge.mark() == mark) return give_up(scratch_->cyclic);
      edge.set_mark(mark);
      link = (edge.tally >> (16 * static_cast<int>(start.direction))) & 0xffff;
    }
  }

  /// Ends the walk, or else writes the base after its last and queues the other ways on.
  PLAIT_HD WalkEnd choose(Start start, Kmer kmer, Walk& walk) {
    const Choices choices = choices_after(kmer, start.direction, [](int /*place*/) {});
    if (choices.reference_edges > 0) return rejoin(start, choices);
    if (choices.heaviest < 0) return WalkEnd::kDead;
    if (walk.length == kMaxBranchLength) {
      scratch_->capped = true;
      return WalkEnd::kDead;
    }
    for (u32 left = choices.novel & ~(1U << choices.heaviest); left != 0; left &= left - 1) {
      const u8 base = lowest_bit(left);
      queue_fork(*graph_->find(graph_->shape().step(kmer, start.direction, base)), base, walk);
    }
    walk.bases[walk.length] = choices.heaviest;
    return WalkEnd::kNone;
  }

  PLAIT_HD static WalkEnd give_up(bool& reason) {
    reason = true;
    return WalkEnd::kGivenUp;
  }

  /// Also calls `on_reference(place)` for each of them that is the reference's.
  template <class OnReference>
  [[nodiscard]] PLAIT_HD Choices choices_after(Kmer kmer, Direction direction, OnReference on_reference) const {
    Choices choices;
    int weight = 0;
    for (u8 base = 0; base < 4; ++base) {
      Edge* edge = graph_->find(graph_->shape().step(kmer, direction, base));
      if (edge == nullptr) continue;
      if (!edge->is_novel()) {
        ++choices.reference_edges;
        on_reference(choices.place = edge->place);
      } else if (edge->weight > 0) {
        choices.novel |= 1U << base;
        if (edge->weight <= weight) continue;
        weight = edge->weight;
        choices.heaviest = base;
        choices.heaviest_edge = edge;
      }
    }
    return choices;
  }

  /// Each lighter edge starts only one walk, so the number of walks grows with the edges and not their combinations.
  PLAIT_HD void queue_fork(Edge& edge, u8 base, const Walk& walk) {
    if (edge.mark() != 0) return;
    if (scratch_->queued == kMaxWalksPerExit) {
      scratch_->capped = true;
      return;
    }
    edge.set_mark(kQueued);
    Walk& fork = scratch_->queue[scratch_->queued++];
    for (int i = 0; i < walk.length; ++i) fork.bases[i] = walk.bases[i];
    fork.bases[walk.length] = base;
    fork.length = walk.length + 1;
  }

  PLAIT_HD WalkEnd rejoin(Start start, const Choices& choices) {
    if (choices.reference_edges > 1 || choices.place == Edge::kRepeated) return give_up(scratch_->cyclic);
    const bool forward = start.direction == Direction::kForward;
    // Rejoining behind the start closes a cycle. One pass around it is a tandem duplication.
    if (forward ? choices.place <= start.anchor : choices.place >= start.anchor) scratch_->cyclic = true;
    scratch_->rejoined =
        forward ? Range{start.anchor + k_, choices.place + k_ - 1} : Range{choices.place + 1, start.anchor};
    return WalkEnd::kRejoined;
  }

  /// Joins a dead end to the reference, if need be without its last bases.
  PLAIT_HD bool recover_tip(Start start, Walk& walk) {
    const int whole = walk.length;
    if (whole <= kTipAnchor) return false;
    constexpr int kAttempts = (2 * kMaxTipShift) + 1;
    // The longest tip wins, and then its first attempt.
    const auto rank = [&](int length, int anchor, int attempt) {
      return can_join(start, walk, length, anchor, attempt) ? (length * kAttempts) + (kAttempts - 1 - attempt) : 0;
    };
    u64 best = lanes_.highest(kAttempts, [&](int attempt) { return rank(whole, kTipAnchor, attempt); });
    const int shortest = max_of(kLongTip, whole / 2);
    for (int length = whole - 1; best == 0 && length >= shortest; --length)
      best = lanes_.highest(kAttempts, [&](int attempt) { return rank(length, kLongTipAnchor, attempt); });
    if (best == 0) return false;
    lanes_.once([&] {
      walk.length = static_cast<int>(best) / kAttempts;
      scratch_->rejoined = replaced_by(start, walk.length, kAttempts - 1 - (static_cast<int>(best) % kAttempts));
    });
    return true;
  }

  /// The reference that a tip would replace. Attempts go from the nearest place on, a deletion before an insertion.
  [[nodiscard]] PLAIT_HD Range replaced_by(Start start, int length, int attempt) const {
    const int replaced = length + (attempt % 2 == 1 ? (attempt + 1) / 2 : -attempt / 2);
    return start.direction == Direction::kForward ? Range{start.anchor + k_, start.anchor + k_ + replaced}
                                                  : Range{start.anchor - replaced, start.anchor};
  }

  /// Whether that place has the last `anchor` bases of the walk's first `length`.
  [[nodiscard]] PLAIT_HD bool can_join(Start start, const Walk& walk, int length, int anchor, int attempt) const {
    const bool forward = start.direction == Direction::kForward;
    const Range gap = replaced_by(start, length, attempt);
    const int pos = forward ? gap.end - anchor : gap.begin;
    if (pos < 0 || pos + anchor > size_of(ref_)) return false;
    int same = 0;
    while (same < anchor && ref_[pos + same] == walk.bases[forward ? length - anchor + same : length - 1 - same])
      ++same;
    return same == anchor;
  }

  PLAIT_HD void reverse(Walk& walk) const {
    lanes_.each(walk.length / 2, [&](int low) {
      u8& high = walk.bases[walk.length - 1 - low];
      const u8 base = walk.bases[low];
      walk.bases[low] = high;
      high = base;
    });
  }

  Lanes lanes_;
  const KmerGraph<Lanes>* graph_;
  Bases ref_;
  int k_;
  WalkScratch* scratch_;
};

}  // namespace plait::graph
