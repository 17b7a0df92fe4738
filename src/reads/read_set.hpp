#pragma once

#include <algorithm>

#include "plait/detail/buffer.hpp"
#include "src/reads/clipping.hpp"
#include "src/reads/filter.hpp"

namespace plait {

/// A tile's kept reads as a structure of arrays. Those of one segment are adjacent and sorted by position.
class ReadSet {
 public:
  /// Names are slow to keep, and only people need them.
  explicit ReadSet(bool keeps_names = false) : keeps_names_(keeps_names) {}

  [[nodiscard]] const std::string& name(u32 i) const { return names_.at(i); }
  [[nodiscard]] u32 size() const { return pos_.size(); }
  [[nodiscard]] std::span<const int> positions() const { return pos_; }
  [[nodiscard]] std::span<const Range> reaches() const { return reach_; }

  Read operator[](u32 i) const {
    const std::size_t length = base_starts_[i + 1] - base_starts_[i];
    return {pos_[i],
            mate_pos_[i],
            template_length_[i],
            flags_[i],
            sample_[i],
            library_[i],
            mapq_[i],
            name_hash_[i],
            {cigars_.data() + cigar_starts_[i], cigar_starts_[i + 1] - cigar_starts_[i]},
            {bases_.data() + base_starts_[i], length},
            {quals_.data() + base_starts_[i], length},
            kept_[i],
            reach_[i]};
  }

  /// Copies and clips a read that passed the filter. `write_bases(span)` supplies its bases.
  template <class WriteBases>
  void add(Read read, const char* name, RefView ref, WriteBases write_bases, const ReadFilter& filter = {}) {
    const std::span<u8> bases = grow(bases_, read.quals.size());
    write_bases(bases);
    read.bases = bases;
    resolve_equal_signs(read, ref, bases);
    const std::span<u8> quals = grow(quals_, read.quals.size());
    std::ranges::copy(read.quals, quals.begin());
    if (filter.min_base_quality > 0)
      std::ranges::replace_if(quals, [&](u8 quality) { return quality < filter.min_base_quality; }, kWorthless);
    read.quals = quals;
    std::ranges::copy(read.cigar, grow(cigars_, read.cigar.size()).begin());
    base_starts_.push_back(bases_.size());
    cigar_starts_.push_back(cigars_.size());
    pos_.push_back(read.pos);
    mate_pos_.push_back(read.mate_pos);
    template_length_.push_back(read.template_length);
    flags_.push_back(read.flags);
    sample_.push_back(read.sample);
    library_.push_back(read.library);
    if (keeps_names_) names_.emplace_back(name);
    mapq_.push_back(read.mapq);
    name_hash_.push_back(read.name_hash);
    kept_.push_back(kept_offsets(read, filter.soft_clips));
    reach_.push_back(positions_of(read, kept_.back(), true));
  }

  void clear() {
    [](auto&... columns) { (columns.clear(), ...); }(pos_, mate_pos_, template_length_, flags_, sample_, library_,
                                                     names_, mapq_, name_hash_, kept_, reach_, cigars_, bases_, quals_);
    base_starts_.resize(1);
    cigar_starts_.resize(1);
  }

 private:
  bool keeps_names_;
  std::vector<std::string> names_;
  Buffer<int> pos_;
  Buffer<int> mate_pos_;
  Buffer<int> template_length_;
  Buffer<u16> flags_;
  Buffer<u16> sample_;
  Buffer<u16> library_;
  Buffer<u8> mapq_;
  Buffer<u64> name_hash_;
  Buffer<Range> kept_;
  Buffer<Range> reach_;
  Buffer<u64> cigar_starts_ = {0};
  Buffer<u64> base_starts_ = {0};
  Buffer<u32> cigars_;
  Buffer<u8> bases_;
  Buffer<u8> quals_;
};

}  // namespace plait
