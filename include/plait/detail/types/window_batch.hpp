#pragma once
// The input and output of assembly and the pair-HMM, as flat arrays for thousands of windows at once.

#include <span>

#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/event.hpp"

namespace plait {

/// The part of a read that lies in a window.
struct Slice {
  Extent bases;   ///< in BaseColumnsOf
  Range aligned;  ///< window positions that its alignment covers, without soft clips
  u32 window = 0;
  u64 shown_seeds = 0;  ///< the window's seeds that its alignment shows
};

/// The bases of all slices, and their Phred values.
template <template <class> class Array>
struct BaseColumnsOf {
  Array<u8> bases;
  Array<u8> quals;
  Array<u8> insertion_quals;
  Array<u8> deletion_quals;
  Array<u8> extension_quals;
};

template <class T>
using Span = std::span<T>;
template <class T>
using ConstSpan = std::span<const T>;
using BaseColumnsView = BaseColumnsOf<ConstSpan>;

template <template <class> class Array>
BaseColumnsView view_of(const BaseColumnsOf<Array>& c) {
  return {c.bases, c.quals, c.insertion_quals, c.deletion_quals, c.extension_quals};
}

/// Uploads or downloads the columns: each array is replaced by `move(array)`.
template <class Move>
BaseColumnsView transferred(const BaseColumnsView& c, Move move) {
  return {move(c.bases), move(c.quals), move(c.insertion_quals), move(c.deletion_quals), move(c.extension_quals)};
}

struct BatchWindow {
  Extent ref;
  Extent slices;  ///< of one sample
  Extent seeds;   ///< distinct, left-aligned events in window positions that must be put on haplotypes
  int ploidy = 2;
};

/// One window of a batch, as the assembler sees it.
struct WindowInput {
  Bases ref;
  std::span<const Slice> slices;
  std::span<const Event> seeds;
  Bases bases;
  std::span<const u8> quals;
  int ploidy = 2;
};

struct WindowBatchView {
  std::span<const BatchWindow> windows;
  Bases ref;
  std::span<const Slice> slices;
  std::span<const Event> seeds;
  BaseColumnsView columns;

  PLAIT_HD WindowInput operator[](u32 index) const {
    const BatchWindow& window = windows[index];
    return {window.ref.of(ref), window.slices.of(slices), window.seeds.of(seeds), columns.bases, columns.quals,
            window.ploidy};
  }
};

template <class Move>
WindowBatchView transferred(const WindowBatchView& batch, Move move) {
  return {move(batch.windows), move(batch.ref), move(batch.slices), move(batch.seeds),
          transferred(batch.columns, move)};
}

struct AssemblySettings {
  /// Haplotypes per window, the reference included: 2 to kMaxHaplotypes.
  int max_haplotypes = 16;
  /// A k-mer is pruned unless the reads have it twice, and in this percentage of their mean k-mer depth.
  int prune_percent = 10;
  /// K-mers with a base of lower quality are skipped.
  int min_base_quality = 10;

  /// Scales the settings, which are given for a diploid, to a higher ploidy.
  [[nodiscard]] PLAIT_HD AssemblySettings at_ploidy(int ploidy) const {
    if (ploidy <= 2) return *this;
    return {kMaxHaplotypes, max_of(1, prune_percent * 2 / ploidy), min_base_quality};
  }
};

struct AssemblyStatus {
  u8 last_k = 0;
  bool cyclic = false;      ///< even the last k left a cycle
  bool capped = false;      ///< a limit on k-mers, branches or events left something out
  bool large_tier = false;  ///< the graph outgrew the fast table
};

struct WindowOutcome {
  Extent events;  ///< sorted, in window positions
  AssemblyStatus status;
};

/// Every read of a group is scored against every haplotype; the results lie read by read from `first_pair`.
struct PairGroup {
  Extent reads;
  Extent haplotypes;
  u32 first_pair = 0;
};

/// The bases of all of a group's haplotypes. It must have at least one.
PLAIT_HD inline Extent haplotype_bases_of(const PairGroup& group, std::span<const Extent> haplotypes) {
  const u32 first = haplotypes[group.haplotypes.first].first;
  return {first, haplotypes[group.haplotypes.end() - 1].end() - first};
}

/// Work for the pair-HMM. `Slice::window` is the read's group. Haplotypes lie end to end, and none is empty.
struct PairBatchView {
  std::span<const Slice> reads;
  BaseColumnsView columns;
  std::span<const PairGroup> groups;
  std::span<const Extent> haplotypes;
  Bases haplotype_bases;
};

template <template <class> class Array>
struct BatchResultOf {
  Array<WindowOutcome> outcomes;
  Array<Event> events;
  Array<PairGroup> groups;      ///< one a window; a window without events has no haplotypes
  Array<u64> haplotype_events;  ///< ascending in each window, so the reference (0) is first
  Array<Extent> haplotypes;     ///< in `haplotype_bases`
  Array<u8> haplotype_bases;
  Array<float> sums;  ///< the pair-HMM's scaled result for each pair

  [[nodiscard]] PairBatchView pairs(const WindowBatchView& batch) const {
    return {batch.slices, batch.columns, groups, haplotypes, haplotype_bases};
  }

  [[nodiscard]] BatchResultOf<ConstSpan> view() const {
    return {outcomes, events, groups, haplotype_events, haplotypes, haplotype_bases, sums};
  }
};

using BatchResultView = BatchResultOf<ConstSpan>;

}  // namespace plait
