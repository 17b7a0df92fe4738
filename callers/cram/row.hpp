#pragma once

#include "callers/cram/slice_reader.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::cram {

/// A count of values, or the index of the next one, in each series that features use.
struct Uses : std::array<u32, kFeatureSeries> {
  friend PLAIT_HD Uses operator+(Uses a, const Uses& b) {
    for (int series = 0; series < kFeatureSeries; ++series) a[series] += b[series];
    return a;
  }

  friend PLAIT_HD Uses operator-(Uses a, const Uses& b) {
    for (int series = 0; series < kFeatureSeries; ++series) a[series] -= b[series];
    return a;
  }
};

/// A record's fixed fields. Positions are 0-based.
struct Row {
  /// The bits of `cram_flags`.
  enum : u8 { kHasQualities = 1, kDetached = 2, kMateFollows = 4, kNoSequence = 8 };

  u32 slice;
  u16 flags;
  u8 cram_flags;
  u8 mapq;
  int pos;
  int end;     ///< at least one past `pos`
  u32 length;  ///< by its CIGAR, even if it has no sequence
  Extent features;
  u32 cigar_count;
  int mate_contig;
  int mate_pos;
  int template_length;
  u32 next_mate;      ///< among all rows, or 0 if none follows
  u32 earlier_mates;  ///< the rows whose `next_mate` it is
  Extent group_id;    ///< in the compressed bytes

  [[nodiscard]] PLAIT_HD bool has(u16 flag) const { return (flags & flag) != 0; }
  [[nodiscard]] PLAIT_HD bool is_mapped() const { return !has(flag::kUnmapped); }
  [[nodiscard]] PLAIT_HD bool is_detached() const { return (cram_flags & kDetached) != 0; }
  [[nodiscard]] PLAIT_HD bool mate_follows() const { return (cram_flags & (kDetached | kMateFollows)) == kMateFollows; }
  [[nodiscard]] PLAIT_HD bool has_qualities() const { return (cram_flags & kHasQualities) != 0; }
  /// The length of SEQ and QUAL.
  [[nodiscard]] PLAIT_HD u32 bases() const { return (cram_flags & kNoSequence) != 0 ? 0 : length; }
};

}  // namespace plait::cram
