#pragma once
// A view of one BAM record (SAM specification, section 4.2) at any address in the decompressed data.

#include "callers/bam/bam_fields.hpp"

namespace plait::bam {

PLAIT_HD inline u32 word_at(const u8* bytes) { return static_cast<u32>(load_word(bytes)); }

class Record {
 public:
  /// The bytes of block_size and the other fixed-length fields.
  static constexpr u32 kFixed = 36;

  /// At least kFixed bytes must be readable.
  PLAIT_HD explicit Record(const u8* start) : start_(start) {}

  [[nodiscard]] PLAIT_HD u64 size() const { return u64{word_at(start_)} + 4; }
  [[nodiscard]] PLAIT_HD int contig() const { return number(4); }
  [[nodiscard]] PLAIT_HD int pos() const { return number(8); }
  [[nodiscard]] PLAIT_HD u8 mapq() const { return start_[13]; }
  [[nodiscard]] PLAIT_HD u32 cigar_count() const { return word_at(start_ + 16) & 0xffff; }
  [[nodiscard]] PLAIT_HD u16 flags() const { return word_at(start_ + 16) >> 16; }
  [[nodiscard]] PLAIT_HD u32 length() const { return word_at(start_ + 20); }
  [[nodiscard]] PLAIT_HD int mate_contig() const { return number(24); }
  [[nodiscard]] PLAIT_HD int mate_pos() const { return number(28); }
  [[nodiscard]] PLAIT_HD int template_length() const { return number(32); }

  /// Offsets from the record's start.
  [[nodiscard]] PLAIT_HD u32 cigar_at() const { return kFixed + start_[12]; }
  [[nodiscard]] PLAIT_HD u32 seq_at() const { return cigar_at() + (4 * cigar_count()); }
  [[nodiscard]] PLAIT_HD u64 quals_at() const { return seq_at() + ((u64{length()} + 1) / 2); }
  [[nodiscard]] PLAIT_HD u64 tags_at() const { return quals_at() + length(); }

  [[nodiscard]] PLAIT_HD bool is_on(int wanted) const { return contig() == wanted && pos() >= 0; }

  /// Whether it and its mate are each on one of so many contigs, or on none.
  [[nodiscard]] PLAIT_HD bool is_among(int contigs) const {
    const Range known{-1, contigs};
    return known.contains(contig()) && known.contains(mate_contig()) && (pos() >= 0 || contig() < 0);
  }

  /// Whether it fits in `room` bytes and holds all its fields. The functions below require this.
  [[nodiscard]] PLAIT_HD bool is_whole(u32 room) const {
    return size() <= room && start_[12] > 0 && tags_at() <= size() && start_[cigar_at() - 1] == 0;
  }

  [[nodiscard]] PLAIT_HD std::span<const u8> name() const { return string_at(kFixed); }

  struct Tag {
    bool is_valid;     ///< false if it or a tag before it is malformed
    u8 type;           ///< 0 if there is none
    u64 value_at = 0;  ///< the offset of its value
  };

  [[nodiscard]] PLAIT_HD Tag find_tag(u8 first, u8 second) const {
    const u64 end = size();
    for (u64 at = tags_at(); at + 3 <= end;) {
      const u64 value_end = after_value(start_[at + 2], at + 3, end);
      if (value_end > end) return {false, 0};
      if (start_[at] == first && start_[at + 1] == second) return {true, start_[at + 2], at + 3};
      at = value_end;
    }
    return {true, 0};
  }

  /// The string at `at`, which must be known to end in a NUL.
  [[nodiscard]] PLAIT_HD std::span<const u8> string_at(u64 at) const {
    u64 end = at;
    while (start_[end] != 0) ++end;
    return {start_ + at, start_ + end};
  }

 private:
  [[nodiscard]] PLAIT_HD int number(int at) const { return static_cast<int>(word_at(start_ + at)); }

  PLAIT_HD static u32 size_of_type(u8 type) {
    if (type == 'A' || type == 'c' || type == 'C') return 1;
    if (type == 's' || type == 'S') return 2;
    return type == 'i' || type == 'I' || type == 'f' ? 4 : 0;
  }

  /// The offset after a tag's value, which is past `end` if the value is malformed.
  [[nodiscard]] PLAIT_HD u64 after_value(u8 type, u64 at, u64 end) const {
    if (type == 'Z' || type == 'H') {
      while (at < end && start_[at] != 0) ++at;
      return at + 1;
    }
    if (type == 'B' && at + 5 <= end && size_of_type(start_[at]) > 0)
      return at + 5 + (u64{size_of_type(start_[at])} * word_at(start_ + at + 1));
    return size_of_type(type) > 0 ? at + size_of_type(type) : end + 1;
  }

  const u8* start_;
};

}  // namespace plait::bam
