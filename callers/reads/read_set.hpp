#pragma once

#include <algorithm>
#include <string>

#include "callers/reads/pieces.hpp"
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
    return {segments,        ref,      heads_,  cigars_.data(), bases_.data(), quals_.data(),
            reach_from_pos_, dropped_, breaks_, cigars_.size(), used_,         has_long_reads_};
  }

  void start_segment(int segment) { segment_ = segment; }

  /// Copies and trims a read that passed the filter. `write_bases(span)` fills its bases, and returns whether any is
  /// `=`.
  template <class WriteBases>
  void add(Read read, const char* name, RefView ref, WriteBases write_bases, const ReadFilter& filter = {}) {
    const std::span<u8> bases = take_bases(read.quals, filter);
    const std::span<u8> quals(&quals_[used_], bases.size());
    ReadHead& head = heads_.emplace_back(head_of(read));
    head.has_equal_signs = write_bases(bases);
    for (const u32 element : read.cigar) cigars_.push_back(element);
    if (keeps_names_) names_.emplace_back(*name == '\0' ? "*" : name);
    used_ += bases.size();
    read.bases = bases;
    read.quals = quals;
    clip_read(read, bases, ref, filter.soft_clips, head);
    reach_from_pos_ = reach_from_pos_.hull(head.reach.shifted(-head.pos));
  }

  /// Copies the pieces of a long read that lie in `loaded`. `write_bases(offset, span)` fills those from an offset on.
  /// The heads are out of order until `sort_from`.
  template <class WriteBases>
  void add_long(const Read& read, const Bridges& bridges, const char* name, Range loaded, RefView ref,
                WriteBases write_bases, const ReadFilter& filter) {
    const PieceSizes sizes = PieceCutter(loaded).cut(read, bridges);
    if (sizes.pieces + sizes.breaks == 0) return;
    ReadHead model = head_of(read);
    model.name_hash = alignment_hash(read.name_hash, read.pos);
    pieces_.resize(sizes.pieces);
    offsets_.resize(sizes.pieces);
    PieceCutter(loaded, model,
                {pieces_.data(), offsets_.data(), grow(cigars_, sizes.cigar_elements).data(),
                 grow(breaks_, sizes.breaks).data()})
        .cut(read, bridges);
    for (u32 piece = 0; piece < sizes.pieces; ++piece) {
      const ReadHead& head = heads_.emplace_back(pieces_[piece]);
      const std::span<u8> bases = take_bases(read.quals.subspan(offsets_[piece], head.length), filter);
      used_ += bases.size();
      if (write_bases(offsets_[piece], bases)) resolve_equal_signs((*this)[size() - 1], ref, bases);
      if (keeps_names_) names_.emplace_back(*name == '\0' ? "*" : name);
      reach_from_pos_ = reach_from_pos_.hull(head.reach.shifted(-head.pos));
    }
    has_long_reads_ = true;
  }

  /// Sorts the reads from this index on by position, and with them `alongside`, which is empty or by read.
  void sort_from(u32 first, std::span<int> alongside = {}) {
    if (!has_long_reads_) return;
    std::vector<u64> order;
    order.reserve(size() - first);
    for (u32 index = first; index < size(); ++index)
      order.push_back((static_cast<u64>(heads_[index].pos) << 32) | index);
    std::ranges::sort(order);
    const auto arrange = [&]<class T>(std::span<T> items) {
      if (items.empty()) return;
      std::vector<T> sorted;
      sorted.reserve(order.size());
      for (const u64 key : order) sorted.push_back(std::move(items[static_cast<u32>(key)]));
      std::ranges::move(sorted, items.begin() + first);
    };
    arrange(std::span(heads_));
    arrange(std::span(names_));
    arrange(alongside);
  }

  void add_dropped(const Read& read, int end, bool is_duplicate) {
    dropped_.push_back({{read.pos, end}, segment_, read.sample, read.library, is_duplicate});
  }

  void clear() {
    dropped_.clear();
    breaks_.clear();
    has_long_reads_ = false;
    heads_.clear();
    names_.clear();
    cigars_.clear();
    used_ = 0;
    segment_ = 0;
    reach_from_pos_ = {};
  }

 private:
  [[nodiscard]] ReadHead head_of(const Read& read) const {
    ReadHead head{};
    head.pos = read.pos;
    head.mate_pos = read.mate_pos;
    head.template_length = read.template_length;
    head.flags = read.flags;
    head.sample = read.sample;
    head.library = read.library;
    head.segment = segment_;
    head.length = static_cast<u16>(read.quals.size());
    head.mapq = read.mapq;
    head.name_hash = read.name_hash;
    head.first_base = used_;
    head.cigar = {static_cast<u32>(cigars_.size()), static_cast<u32>(read.cigar.size())};
    return head;
  }

  /// Copies the qualities after those that are used, and returns the room for their bases.
  std::span<u8> take_bases(std::span<const u8> from, const ReadFilter& filter) {
    if (used_ + from.size() > bases_.size()) {
      bases_.resize((2 * used_) + from.size());
      quals_.resize(bases_.size());
    }
    const std::span<u8> quals(&quals_[used_], from.size());
    std::ranges::copy(from, quals.begin());
    if (filter.min_base_quality > 0)
      std::ranges::replace_if(
          quals, [&](u8 quality) { return quality < filter.min_base_quality; }, kUninformativeQuality);
    return {&bases_[used_], from.size()};
  }

  bool keeps_names_;
  std::vector<std::string> names_;
  Buffer<ReadHead> heads_;
  std::vector<DroppedRead> dropped_;
  Buffer<Break> breaks_;
  bool has_long_reads_ = false;
  Buffer<ReadHead> pieces_;  ///< these two are of the long read that is being added
  Buffer<u32> offsets_;
  Buffer<u32> cigars_;
  Buffer<u8> bases_;
  Buffer<u8> quals_;
  std::size_t used_ = 0;  ///< of the bases and qualities
  u16 segment_ = 0;
  Range reach_from_pos_;
};

}  // namespace plait::reads
