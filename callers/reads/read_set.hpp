#pragma once

#include <algorithm>
#include <string>

#include "callers/reads/tile_reads.hpp"
#include "plait/detail/base/buffer.hpp"

namespace plait::reads {

/// Owns the arrays of TileReads on the host, and fills them read by read.
class ReadSet {
 public:
  /// Storing read names is slow, and only output for people needs them.
  explicit ReadSet(bool keeps_names = false) : keeps_names_(keeps_names) {}

  [[nodiscard]] const std::string& name(u32 i) const { return names_.at(i); }
  [[nodiscard]] u32 size() const { return heads_.size(); }
  Read operator[](u32 i) const { return view({}, {})[i]; }

  [[nodiscard]] TileReads view(std::span<const LoadedSegment> segments, Bases ref) const {
    return {segments, ref, heads_, cigars_.data(), bases_.data(), quals_.data(), reach_from_pos_, dropped_};
  }

  void start_segment(int segment) { segment_ = segment; }

  /// Copies and trims a read that passed the filter. `write_bases(span)` fills its bases, and returns whether any is
  /// `=`.
  template <class WriteBases>
  void add(Read read, const char* name, RefView ref, WriteBases write_bases, const ReadFilter& filter = {}) {
    const std::size_t length = read.quals.size();
    if (used_ + length > bases_.size()) {
      bases_.resize((2 * used_) + length);
      quals_.resize(bases_.size());
    }
    const std::span<u8> bases(&bases_[used_], length);
    const std::span<u8> quals(&quals_[used_], length);
    std::ranges::copy(read.quals, quals.begin());
    if (filter.min_base_quality > 0)
      std::ranges::replace_if(
          quals, [&](u8 quality) { return quality < filter.min_base_quality; }, kUninformativeQuality);
    ReadHead& head = heads_.emplace_back(
        ReadHead{read.pos, read.mate_pos, read.template_length, read.flags, read.sample, read.library, segment_,
                 static_cast<u16>(length), read.mapq, write_bases(bases), false, read.name_hash, used_,
                 Extent{static_cast<u32>(cigars_.size()), static_cast<u32>(read.cigar.size())}, Range{}, Range{}});
    for (const u32 element : read.cigar) cigars_.push_back(element);
    if (keeps_names_) names_.emplace_back(*name == '\0' ? "*" : name);
    used_ += length;
    read.bases = bases;
    read.quals = quals;
    clip_read(read, bases, ref, filter.soft_clips, head);
    reach_from_pos_ = reach_from_pos_.hull(head.reach.shifted(-head.pos));
  }

  void add_dropped(const Read& read, int end, bool is_duplicate) {
    dropped_.push_back({{read.pos, end}, segment_, read.sample, read.library, is_duplicate});
  }

  void clear() {
    dropped_.clear();
    heads_.clear();
    names_.clear();
    cigars_.clear();
    used_ = 0;
    segment_ = 0;
    reach_from_pos_ = {};
  }

 private:
  bool keeps_names_;
  std::vector<std::string> names_;
  Buffer<ReadHead> heads_;
  std::vector<DroppedRead> dropped_;
  Buffer<u32> cigars_;
  Buffer<u8> bases_;
  Buffer<u8> quals_;
  std::size_t used_ = 0;  ///< of the bases and qualities
  u16 segment_ = 0;
  Range reach_from_pos_;
};

}  // namespace plait::reads
