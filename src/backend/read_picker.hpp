#pragma once

#include <tuple>
#include <vector>

#include "src/backend/read_rules.hpp"
#include "src/reads/read_set.hpp"

namespace plait {

/// One read, or two mates; indices into the ReadSet.
struct PickedFragment {
  static constexpr u32 kNoMate = ~0U;
  u32 lead = 0;  ///< the one that covers more of the window's core
  u32 mate = kNoMate;
};

/// Fragments that touch a window but are not used in it.
struct LeftOut {
  int copies = 0;
  int too_deep = 0;
};

/// Chooses the reads of a segment's windows.
class ReadPicker {
 public:
  explicit ReadPicker(const ReadRules& rules) : rules_(rules) {}

  void start_segment(const ReadSet& reads, Extent own_reads);

  /// The fragments that touch `core`, by sample and then by the hash of their names, which also decides which are
  /// left out where it is too deep. Valid until the next call.
  std::span<const PickedFragment> pick(Range core, int ploidy = 2);

  /// What the last `pick` left out.
  [[nodiscard]] LeftOut left_out() const { return left_out_; }

 private:
  struct Entry {
    u64 name_hash;
    u32 read;
    u16 sample;
    u16 flags;
  };

  void collect(Range core);
  void pair_up(std::span<const Entry> entries, Range core);
  void merge_copies();
  void thin_starts();
  bool has_room(const PickedFragment& fragment, Range core);

  ReadRules rules_;
  const ReadSet* reads_ = nullptr;
  Extent own_reads_;
  Range reach_from_pos_;  ///< the furthest that any read of the segment reaches from its position
  std::vector<Entry> entries_;
  std::vector<PickedFragment> fragments_;
  std::vector<int> depths_;
  std::vector<PickedFragment> own_;  ///< one sample's
  std::vector<std::pair<std::tuple<u16, int, i64>, int>> ends_;
  LeftOut left_out_;
};

}  // namespace plait
