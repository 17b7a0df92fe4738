#pragma once
// A window's de Bruijn graph as a hash table of its edges, the k-mers. Vertices, the (k-1)-mers, are implicit.

#include <array>
#include <span>

#include "graph/kmer.hpp"
#include "graph/rules.hpp"
#include "plait/detail/exec/lanes.hpp"
#include "plait/detail/types/window_batch.hpp"

namespace plait::graph {

struct Edge {
  static constexpr u64 kEmpty = ~u64{0};
  static constexpr u16 kRepeated = 0xfeff;
  static constexpr u16 kNovel = 0xff00;

  u64 key;
  u32 tally;   ///< a counter while the graph is built; then 0, or the walker's links
  u16 weight;  ///< its count in the reads; 0 if it is pruned
  u16 place;   ///< where it starts in the reference; kRepeated; or kNovel plus its mark

  [[nodiscard]] PLAIT_HD bool is_novel() const { return place >= kNovel; }
  [[nodiscard]] PLAIT_HD bool is_kept_novel() const { return is_novel() && weight > 0; }
  /// Only a novel edge has a mark. It is 0 until a walk sets it.
  [[nodiscard]] PLAIT_HD u8 mark() const { return place - kNovel; }
  PLAIT_HD void set_mark(u8 to) { place = kNovel + to; }
};

/// A table is filled to at most three quarters. A window that outgrows one size is redone with the next, with the same
/// result. A table of kFastTableSlots fits in a GPU's shared memory.
inline constexpr int kFastTableSlots = 2048;
inline constexpr int kLargeTableSlots = kMaxKmers / 3 * 4;
inline constexpr std::array kTableSlots = {kFastTableSlots, 8192, kLargeTableSlots};

struct GraphCounters {
  u32 distinct;
  u32 read_kmers;
  u32 repeated;
  u32 seen_twice;
};

struct KmerLists {
  /// For each novel k-mer that the reads have twice, where it starts in the window's `bases`. Only those can be kept.
  std::array<u32, kMaxKmers> sources;
  /// Where a read follows the reference, its k-mers are counted as one run. This is, for each position, how many more
  /// runs have its k-mer than the one before.
  std::array<u32, kMaxWindowLength + 1> run_changes;
};

template <LaneGroup Lanes>
class KmerGraph {
 public:
  /// The size of `table` is a power of two.
  PLAIT_HD KmerGraph(Lanes lanes, std::span<Edge> table, GraphCounters& counters, KmerLists& lists, int k)
      : lanes_(lanes),
        table_(table),
        counters_(&counters),
        lists_(&lists),
        shape_(k),
        capacity_(size_of(table) / 4 * 3) {}

  /// Counts and prunes. False if the window has more distinct k-mers than the table holds, in whatever order they come.
  PLAIT_HD bool build(const WindowInput& window, const AssemblySettings& settings) {
    lanes_.each(size_of(table_), [&](int slot) { table_[slot] = {Edge::kEmpty, 0, 0, Edge::kNovel}; });
    lanes_.once([&] { *counters_ = {}; });
    read_bases_ = window.bases;
    add_reference(window.ref);
    if (!overflowed()) add_reads(window, settings);
    return !overflowed();
  }

  [[nodiscard]] PLAIT_HD const KmerShape& shape() const { return shape_; }
  [[nodiscard]] PLAIT_HD bool reference_repeats() const { return counters_->repeated > 0; }

  /// Null if no read and no reference position has the k-mer.
  [[nodiscard]] PLAIT_HD Edge* find(Kmer kmer) const {
    const u64 key = shape_.key(kmer);
    for (u32 slot = home(key);; slot = after(slot)) {
      if (table_[slot].key == key) return &table_[slot];
      if (table_[slot].key == Edge::kEmpty) return nullptr;
    }
  }

  [[nodiscard]] PLAIT_HD std::span<Edge> table() const { return table_; }

  /// Calls `visit(kmer, edge)` on some lane for each novel edge that pruning kept.
  template <class Visit>
  PLAIT_HD void each_kept_novel(Visit visit) const {
    lanes_.each(static_cast<int>(counters_->seen_twice), [&](int index) {
      const Kmer kmer = shape_.at(read_bases_.subspan(lists_->sources[index]), 0);
      if (Edge& edge = *find(kmer); edge.weight > 0) visit(kmer, edge);
    });
  }

 private:
  static constexpr u32 kOneOccurrence = 1U << 16;

  [[nodiscard]] PLAIT_HD bool overflowed() const { return counters_->distinct > capacity_; }
  [[nodiscard]] PLAIT_HD u32 after(u32 slot) const { return (slot + 1) & (table_.size() - 1); }
  /// Fibonacci hashing: the multiplier is 2^64 divided by the golden ratio.
  [[nodiscard]] PLAIT_HD u32 home(u64 key) const {
    return static_cast<u32>((key * 0x9e3779b97f4a7c15ULL) >> 48) & (table_.size() - 1);
  }

  /// Returns the k-mer's edge, or null once the table is over its capacity. Each lane then stops, so free slots remain.
  PLAIT_HD Edge* insert(Kmer kmer) {
    const u64 key = shape_.key(kmer);
    for (u32 slot = home(key);; slot = after(slot)) {
      const u64 found = Lanes::claim(table_[slot].key, Edge::kEmpty, key);
      if (found == key) return &table_[slot];
      if (found == Edge::kEmpty) return Lanes::add(counters_->distinct, 1) < capacity_ ? &table_[slot] : nullptr;
    }
  }

  /// Shares the reference's k-mers among the lanes, and calls `visit(first, bases)` with each one's.
  template <class Visit>
  PLAIT_HD void each_stretch(Bases ref, Visit visit) const {
    const int count = size_of(ref) - shape_.k() + 1;
    const int stretch = (count + Lanes::kWidth - 1) / Lanes::kWidth;
    lanes_.each((count + stretch - 1) / stretch, [&](int lane) {
      const int first = lane * stretch;
      visit(first, ref.subspan(first, min_of(stretch, count - first) + shape_.k() - 1));
    });
  }

  PLAIT_HD void add_reference(Bases ref) {
    each_stretch(ref, [&](int first, Bases own) {
      shape_.scan(own, nullptr, 0, [&](int start, Kmer kmer) {
        Edge* edge = insert(kmer);
        // The tally's upper half counts occurrences; where there is just one, the lower half is its position.
        if (edge != nullptr) Lanes::add(edge->tally, kOneOccurrence + first + start);
        return edge != nullptr;
      });
    });
    lanes_.each(size_of(table_), [&](int slot) {
      Edge& edge = table_[slot];
      if (edge.tally == 0) return;
      const bool repeated = edge.tally >= 2 * kOneOccurrence;
      if (repeated) Lanes::add(counters_->repeated, 1);
      edge.place = repeated ? Edge::kRepeated : static_cast<u16>(edge.tally);
      edge.tally = 0;
    });
  }

  PLAIT_HD void note_source(u32 source) {
    // Only a table that has overflowed has more.
    if (const u32 index = Lanes::add(counters_->seen_twice, 1); index < kMaxKmers) lists_->sources[index] = source;
  }

  /// Counts the k-mers of `read` up to the end of its first run along the reference. Returns the bases that have the
  /// rest.
  PLAIT_HD Extent add_up_to_run(const WindowInput& window, Extent read, int least_quality, u32& kmers) {
    const Bases bases = read.of(window.bases);
    const u8* quals = window.quals.data() + read.first;
    Extent rest;
    shape_.scan(bases, quals, least_quality, [&](int start, Kmer kmer) {
      ++kmers;
      Edge* edge = insert(kmer);
      if (edge == nullptr) return false;
      if (Lanes::add(edge->tally, 1) == 1 && edge->is_novel()) note_source(read.first + start);
      if (edge->place >= Edge::kRepeated) return true;
      const int end = start + shape_.k();
      const int run =
          count_matching(bases.subspan(end), quals + end, least_quality, window.ref.subspan(edge->place + shape_.k()));
      if (run == 0) return true;
      Lanes::add(lists_->run_changes[edge->place + 1], 1);
      Lanes::add(lists_->run_changes[edge->place + run + 1], -1U);
      kmers += run;
      rest = {read.first + start + run + 1, read.count - (start + run + 1)};
      return false;
    });
    return rest;
  }

  PLAIT_HD void add_runs(Bases ref) {
    each_stretch(ref, [&](int first, Bases own) {
      u32 runs = 0;
      int summed = 0;
      shape_.scan(own, nullptr, 0, [&](int start, Kmer kmer) {
        for (; summed <= first + start; ++summed) runs += lists_->run_changes[summed];
        if (runs > 0) Lanes::add(find(kmer)->tally, runs);
        return true;
      });
    });
  }

  PLAIT_HD void add_reads(const WindowInput& window, const AssemblySettings& settings) {
    lanes_.each(size_of(window.ref), [&](int pos) { lists_->run_changes[pos] = 0; });
    lanes_.each(size_of(window.slices), [&](int index) {
      if (Lanes::add(counters_->distinct, 0) > capacity_) return;
      u32 kmers = 0;
      for (Extent rest = window.slices[index].bases; static_cast<int>(rest.count) >= shape_.k();)
        rest = add_up_to_run(window, rest, settings.min_base_quality, kmers);
      Lanes::add(counters_->read_kmers, kmers);
    });
    add_runs(window.ref);
    const u32 needed =
        prune_threshold(counters_->read_kmers, size_of(window.ref) - shape_.k() + 1, settings.prune_percent);
    lanes_.each(size_of(table_), [&](int slot) {
      Edge& edge = table_[slot];
      if (edge.tally >= needed) edge.weight = static_cast<u16>(min_of(edge.tally, 0xffffU));
      edge.tally = 0;
    });
  }

  Lanes lanes_;
  std::span<Edge> table_;
  GraphCounters* counters_;
  KmerLists* lists_;
  Bases read_bases_;
  KmerShape shape_;
  u32 capacity_;
};

}  // namespace plait::graph
