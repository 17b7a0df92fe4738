#pragma once

#include <vector>

#include "src/reads/read_set.hpp"

namespace plait {

/// A sample's reads are taken only while some part of the window that they cover is less deep than this.
inline constexpr int kMaxDepth = 200;

/// One read, or two mates; indices into the ReadSet.
struct PickedFragment {
  static constexpr u32 kNoMate = ~0U;
  u32 lead = 0;  ///< the one that covers more of the window's core
  u32 mate = kNoMate;
};

/// Chooses the reads of a segment's windows.
class ReadPicker {
 public:
  void start_segment(const ReadSet& reads, Extent own_reads);

  /// The fragments that touch `core`, by sample and then by the hash of their names, which also decides which are
  /// left out where it is too deep. Valid until the next call.
  std::span<const PickedFragment> pick(Range core);

  /// Whether the last `pick` left any out.
  [[nodiscard]] bool downsampled() const { return downsampled_; }

 private:
  struct Entry {
    u64 name_hash;
    u32 read;
    u16 sample;
    u16 flags;
  };

  void collect(Range core);
  bool has_room(const PickedFragment& fragment, Range core);

  const ReadSet* reads_ = nullptr;
  Extent own_reads_;
  Range reach_from_pos_;  ///< the furthest that any read of the segment reaches from its position
  std::vector<Entry> entries_;
  std::vector<PickedFragment> fragments_;
  std::vector<int> depths_;
  bool downsampled_ = false;
};

}  // namespace plait
