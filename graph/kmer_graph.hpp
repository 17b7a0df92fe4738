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
  static constexpr u16 kNovel = 0xffff;
  static constexpr u16 kRepeated = 0xfffe;

  u64 key;
  u32 tally;   ///< a counter while the graph is built, then 0 until a walk marks it
  u16 weight;  ///< its count in the reads; 0 if it is pruned
  u16 place;   ///< where it starts in the reference, kRepeated or kNovel

  [[nodiscard]] PLAIT_HD bool is_kept_novel() const { return place == kNovel && weight > 0; }
};

/// A table is filled to at most three quarters. A window that outgrows one size is redone with the next, with the same
/// result. Tables of up to kFastTableSlots fit in a GPU's shared memory.
inline constexpr int kFastTableSlots = 2048;
inline constexpr int kLargeTableSlots = kMaxKmers / 3 * 4;
inline constexpr std::array kTableSlots = {1024, kFastTableSlots, 8192, kLargeTableSlots};

struct GraphCounters {
  u32 distinct;
  u32 read_kmers;
  u32 repeated;
};

template <LaneGroup Lanes>
class KmerGraph {
 public:
  /// The size of `table` is a power of two.
  PLAIT_HD KmerGraph(Lanes lanes, std::span<Edge> table, GraphCounters& counters, int k)
      : lanes_(lanes), table_(table), counters_(&counters), shape_(k), capacity_(size_of(table) / 4 * 3) {}

  /// Counts and prunes. False if the window has more distinct k-mers than the table holds, in whatever order they come.
  PLAIT_HD bool build(const WindowInput& window, const AssemblySettings& settings) {
    lanes_.each(size_of(table_), [&](int slot) { table_[slot] = {Edge::kEmpty, 0, 0, Edge::kNovel}; });
    lanes_.once([&] { *counters_ = {}; });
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

  /// Calls `visit(pos, kmer)` for the reference's k-mers. Each lane takes a stretch, and stops if `visit` returns
  /// false.
  template <class Visit>
  PLAIT_HD void each_reference_kmer(Bases ref, Visit visit) const {
    const int count = size_of(ref) - shape_.k() + 1;
    const int stretch = (count + Lanes::kWidth - 1) / Lanes::kWidth;
    lanes_.each((count + stretch - 1) / stretch, [&](int lane) {
      const int first = lane * stretch;
      shape_.scan(
          ref.subspan(first, min_of(stretch, count - first) + shape_.k() - 1), [](int) { return true; },
          [&](int start, Kmer kmer) { return visit(first + start, kmer); });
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

  /// False once the table is over its capacity. Each lane then stops, so free slots always remain.
  PLAIT_HD bool count(Kmer kmer, u32 amount) {
    const u64 key = shape_.key(kmer);
    for (u32 slot = home(key);; slot = after(slot)) {
      const u64 found = Lanes::claim(table_[slot].key, Edge::kEmpty, key);
      if (found != key && found != Edge::kEmpty) continue;
      Lanes::add(table_[slot].tally, amount);
      return found == key || Lanes::add(counters_->distinct, 1) < capacity_;
    }
  }

  PLAIT_HD void add_reference(Bases ref) {
    // The tally's upper half counts occurrences; where there is just one, the lower half is its position.
    each_reference_kmer(ref, [&](int pos, Kmer kmer) { return count(kmer, kOneOccurrence + pos); });
    lanes_.each(size_of(table_), [&](int slot) {
      Edge& edge = table_[slot];
      if (edge.tally == 0) return;
      const bool repeated = edge.tally >= 2 * kOneOccurrence;
      if (repeated) Lanes::add(counters_->repeated, 1);
      edge.place = repeated ? Edge::kRepeated : static_cast<u16>(edge.tally);
      edge.tally = 0;
    });
  }

  PLAIT_HD void add_reads(const WindowInput& window, const AssemblySettings& settings) {
    const std::span<const Slice> slices = window.slices;
    lanes_.each(size_of(slices), [&](int index) {
      if (Lanes::add(counters_->distinct, 0) > capacity_) return;
      const std::span<const u8> quals = slices[index].bases.of(window.quals);
      u32 kmers = 0;
      shape_.scan(
          slices[index].bases.of(window.bases), [&](int i) { return quals[i] >= settings.min_base_quality; },
          [&](int, Kmer kmer) {
            ++kmers;
            return count(kmer, 1);
          });
      Lanes::add(counters_->read_kmers, kmers);
    });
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
  KmerShape shape_;
  u32 capacity_;
};

}  // namespace plait::graph
