#pragma once
// Selects each window's fragments: pairs the mates, removes PCR duplicates, and down-samples.

#include "callers/model/learnt_model.hpp"
#include "callers/reads/mates.hpp"
#include "callers/reads/read_rules.hpp"
#include "callers/reads/tile_reads.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::stages {

/// Fragments that touch a window but are not used in it.
struct LeftOut {
  int duplicates = 0;
  int downsampled = 0;
};

inline constexpr u32 kNoRead = ~0U;

/// One read, or two mates. The parts of a long read on either side of a break count as mates.
struct SelectedFragment {
  u32 lead;  ///< the one that covers more of the window's core; kNoRead in an unused slot
  u32 mate;
  u32 window;
  bool is_excess;
};

/// Each window has a slot for each read that overlaps its core. Its fragments fill the first slots, sorted by sample
/// and then by the hash of the read name. Down-sampling follows that order, so it is the same on every device.
struct Selection {
  std::span<const u32> starts;  ///< by window, and the end
  std::span<SelectedFragment> slots;
  std::span<LeftOut> left_out;
};

struct WindowRead {
  u64 name_hash;
  u32 read;
  u32 window;
  u16 sample;
  u16 flags;
  int coverage;  ///< of the core
};

/// The supplementary flag is the highest, so those records follow the primary ones of their name.
struct WindowReadOrder {
  static constexpr std::array kBits = {40, 64, 48};
  PLAIT_HD static std::array<u64, 3> key(const WindowRead& entry) {
    return {(u64{entry.window} << 16) | entry.sample, entry.name_hash, (u64{entry.flags} << 32) | entry.read};
  }
};

/// A slot of a hash table that counts fragments by some key.
struct KeyCount {
  u64 key;
  u32 more_key;
  u32 count;
};

/// Selects among the fragments of one sample in one window.
class FragmentSelector {
 public:
  /// `room` and half of `table` have a slot for each entry.
  PLAIT_HD FragmentSelector(const reads::TileReads& tile, std::span<const WindowRead> entries, SelectedFragment* room,
                            std::span<KeyCount> table)
      : tile_(&tile), fragments_(room), table_(table) {
    for (u32 i = 0; i < entries.size(); ++i) {
      const WindowRead& entry = entries[i];
      const bool is_long = tile.heads[entry.read].is_long;
      // A supplementary record repeats bases of a read that is already here. A long read gives at most two parts.
      if (i > 0 && entries[i - 1].name_hash == entry.name_hash &&
          ((entry.flags & flag::kSupplementary) != 0 || is_long))
        continue;
      SelectedFragment fragment{entry.read, kNoRead, entry.window, false};
      if (i + 1 < entries.size() && entries[i + 1].name_hash == entry.name_hash &&
          (is_long || reads::are_mates(entry.flags, entries[i + 1].flags))) {
        const WindowRead& mate = entries[++i];
        fragment.mate = mate.read;
        if (mate.coverage > entry.coverage) fragment = {mate.read, entry.read, entry.window, false};
      }
      fragments_[count_++] = fragment;
    }
  }

  [[nodiscard]] PLAIT_HD int count() const { return count_; }

  /// Pairs with the same two ends are unmarked PCR duplicates, which share their errors. That does not hold in an
  /// amplicon library, or where over three quarters would be removed, as at an amplicon among other reads. This and the
  /// next two functions return the number of fragments removed.
  PLAIT_HD int merge_duplicates(std::span<const model::Design> designs) {
    const int copies = mark_excess(1, [&](const reads::ReadHead& head) {
      if ((head.flags & flag::kPaired) == 0 || head.mate_pos < 0 || head.template_length == 0) return KeyCount{};
      if (!designs.empty() && designs[head.library] == model::Design::kFixedEnds) return KeyCount{};
      const auto length = static_cast<u32>(max_of<i64>(head.template_length, -i64{head.template_length}));
      return KeyCount{(u64{head.library} << 32) | static_cast<u32>(min_of(head.pos, head.mate_pos)), length, 1};
    });
    return copies == 0 || 4 * copies > 3 * count_ ? 0 : drop_excess();
  }

  PLAIT_HD int downsample_starts(int most) {
    mark_excess(most, [](const reads::ReadHead& head) {
      return KeyCount{static_cast<u64>(head.pos), 0, head.is_later_piece ? 0U : 1U};
    });
    return drop_excess();
  }

  /// Depth is measured every kSpacing bases of the core, so a shallow part keeps its reads next to a deep one.
  PLAIT_HD int downsample_depth(Range core, int most) {
    constexpr int kSpacing = 8;
    if (count_ <= most) return 0;
    std::array<u16, (kMaxWindowLength / kSpacing) + 1> depths{};
    for (SelectedFragment& fragment : std::span(fragments_, count_)) {
      Range reach = tile_->heads[fragment.lead].whole_reach();
      if (fragment.mate != kNoRead) reach = reach.hull(tile_->heads[fragment.mate].whole_reach());
      reach = reach.within(core).shifted(-core.begin);
      const Range points{reach.begin / kSpacing, ((reach.end - 1) / kSpacing) + 1};
      fragment.is_excess = true;
      for (int point = points.begin; point < points.end && fragment.is_excess; ++point)
        fragment.is_excess = depths[point] >= most;
      for (int point = points.begin; point < points.end && !fragment.is_excess; ++point)
        depths[point] = min_of(depths[point] + 1, most);
    }
    return drop_excess();
  }

 private:
  /// Marks the fragments that follow `most` others with the same key. A key with `count` 0 is never marked.
  template <class KeyOf>
  PLAIT_HD int mark_excess(u32 most, KeyOf key_of) {
    for (KeyCount& tally : table_) tally.count = 0;
    int marked = 0;
    for (SelectedFragment& fragment : std::span(fragments_, count_)) {
      const KeyCount id = key_of(tile_->heads[fragment.lead]);
      fragment.is_excess = false;
      if (id.count == 0) continue;
      u32 slot = (mix(id.key ^ (u64{id.more_key} << 40)) >> 32) * table_.size() >> 32;
      while (table_[slot].count > 0 && (table_[slot].key != id.key || table_[slot].more_key != id.more_key))
        slot = slot + 1 == table_.size() ? 0 : slot + 1;
      table_[slot] = {id.key, id.more_key, table_[slot].count + 1};
      fragment.is_excess = table_[slot].count > most;
      marked += fragment.is_excess ? 1 : 0;
    }
    return marked;
  }

  PLAIT_HD int drop_excess() {
    const int before = count_;
    count_ = 0;
    for (const SelectedFragment fragment : std::span(fragments_, before)) {
      if (!fragment.is_excess) fragments_[count_++] = fragment;
    }
    return before - count_;
  }

  const reads::TileReads* tile_;
  SelectedFragment* fragments_;
  std::span<KeyCount> table_;
  int count_ = 0;
};

PLAIT_HD inline LeftOut select_in_window(const reads::TileReads& tile, const Window& window,
                                         const reads::ReadRules& rules, std::span<const model::Design> designs,
                                         std::span<const WindowRead> entries, std::span<SelectedFragment> slots,
                                         KeyCount* table) {
  LeftOut left_out;
  u32 used = 0;
  for (u32 first = 0, last = 0; first < entries.size(); first = last) {
    while (last < entries.size() && entries[last].sample == entries[first].sample) ++last;
    FragmentSelector selector(tile, entries.subspan(first, last - first), &slots[used],
                              {table, std::size_t{2} * (last - first)});
    if (rules.merge_duplicates) left_out.duplicates += selector.merge_duplicates(designs);
    if (rules.max_per_start > 0) left_out.downsampled += selector.downsample_starts(rules.max_per_start);
    left_out.downsampled += selector.downsample_depth(window.core, reads::max_depth(window.ploidy));
    used += selector.count();
  }
  for (SelectedFragment& unused : slots.subspan(used)) unused.lead = kNoRead;
  return left_out;
}

/// Calls `visit(read, head)` on some lane for each read that touches the window's core. Of a long read's pieces it
/// takes the first in the window's span.
template <int kWidth, class Visit>
PLAIT_HD void each_touching(const reads::TileReads& tile, const Window& window, Team<kWidth> team, Visit visit) {
  const int first =
      tile.has_long_reads && !window.span.empty() ? min_of(window.span.begin, window.core.begin) : window.core.begin;
  const Extent near = tile.near(window.segment, {first, window.core.end});
  team.each({0, static_cast<int>(near.count)}, [&](int i) {
    const reads::ReadHead& head = tile.heads[near.first + i];
    if (head.is_long && (head.reach.end <= first || (head.continues && head.pos > first))) return;
    if (!head.whole_reach().within(window.core).empty()) visit(near.first + i, head);
  });
}

/// `left_out` is kept, and the rest is scratch. `designs` are by library, or empty while they are not known.
template <StepExecutor Executor>
Selection select_fragments(Executor& executor, const reads::TileReads& tile, std::span<const Window> windows,
                           reads::ReadRules rules, std::span<const model::Design> designs = {}) {
  using StepTeam = Executor::Team;
  const std::span<u32> starts = executor.zero(executor.template scratch<u32>(windows.size() + 1));
  executor.each_team(windows.size(), [=] PLAIT_STEP(u32 window, StepTeam team) {
    u32 count = 0;
    each_touching(tile, windows[window], team, [&](u32, const reads::ReadHead&) { ++count; });
    atomic_add(starts[window], count);
  });
  const std::span<int> most = executor.zero(executor.template scratch<int>(1));
  executor.each(windows.size(),
                [=] PLAIT_STEP(u32 window) { atomic_raise(most[0], static_cast<int>(starts[window])); });
  const std::span<const int> longest = executor.download_scratch(most);
  const std::size_t total = scan_to_total(executor, starts);

  const std::span<WindowRead> entries = executor.template scratch<WindowRead>(total);
  const std::span<u32> filled = executor.zero(executor.template scratch<u32>(windows.size()));
  executor.each_team(windows.size(), [=] PLAIT_STEP(u32 window, StepTeam team) {
    each_touching(tile, windows[window], team, [&](u32 read, const reads::ReadHead& head) {
      entries[starts[window] + atomic_add(filled[window], 1)] = {
          head.name_hash, read,       window,
          head.sample,    head.flags, head.whole_reach().within(windows[window].core).length()};
    });
  });
  executor.template sort_runs<WindowReadOrder>(entries, starts, longest[0]);

  const Selection selection{starts, executor.template scratch<SelectedFragment>(total),
                            executor.template keep<LeftOut>(windows.size())};
  KeyCount* tables = executor.template scratch<KeyCount>(2 * total).data();
  executor.each(windows.size(), [=] PLAIT_STEP(u32 window) {
    const Extent part{starts[window], starts[window + 1] - starts[window]};
    selection.left_out[window] = select_in_window(tile, windows[window], rules, designs, part.of(entries),
                                                  part.of(selection.slots), tables + (std::size_t{2} * part.first));
  });
  return selection;
}

}  // namespace plait::stages
