#pragma once

#include "callers/cram/cram_request.hpp"

namespace plait::cram {

/// Bytes in a row, or one byte many times.
struct Bytes {
  const u8* first = nullptr;
  u32 count = 0;
  u32 step = 1;

  PLAIT_HD u8 operator[](u32 index) const { return first[std::size_t{index} * step]; }
};

/// Gives the values of a slice's series by their indices. One that is not there is zero or empty, and ends `ok`.
class SliceReader {
 public:
  PLAIT_HD SliceReader(const Slice& slice, const u8* compressed, const u8* work)
      : slice_(&slice), compressed_(compressed), work_(work) {}

  [[nodiscard]] PLAIT_HD const Slice& slice() const { return *slice_; }
  [[nodiscard]] PLAIT_HD bool ok() const { return ok_; }

  /// Returns `holds`.
  PLAIT_HD bool check(bool holds) {
    ok_ = ok_ && holds;
    return holds;
  }

  PLAIT_HD int number(Series series, u32 index) {
    const Column& column = slice_->columns[series];
    if (column.kind == Column::kConstant) return column.number;
    if (!check(column.kind == Column::kNumbers && index < words_of(column)[0])) return 0;
    return static_cast<int>(words_of(column)[index + 1]);
  }

  /// A number from 0 to `most`.
  PLAIT_HD u32 number_to(u32 most, Series series, u32 index) {
    const auto value = static_cast<u32>(number(series, index));
    return check(value <= most) ? value : 0;
  }

  PLAIT_HD Bytes bytes(Series series, u32 first, u32 count) {
    const Column& column = slice_->columns[series];
    if (column.kind == Column::kConstant) return {&column.byte, count, 0};
    if (count == 0 || !check(column.kind == Column::kBytes && u64{first} + count <= column.bytes.count)) return {};
    return {work_ + column.bytes.first + first, count};
  }

  PLAIT_HD u8 byte(Series series, u32 index) {
    const Bytes one = bytes(series, index, 1);
    return one.count == 0 ? 0 : one[0];
  }

  PLAIT_HD Bytes array(Series series, u32 index) {
    const Column& column = slice_->columns[series];
    if (!check(column.kind >= Column::kStopped && index < words_of(column)[0])) return {};
    const u32 begin = index == 0 ? 0 : words_of(column)[index] + (column.kind == Column::kStopped ? 1 : 0);
    const u32 end = words_of(column)[index + 1];
    if (!check(end <= column.bytes.count)) return {};
    return {work_ + column.bytes.first + begin, end - begin};
  }

  /// The letters from a position of the contig on. A slice that was stored without a reference has `=` for them.
  PLAIT_HD Bytes reference(i64 pos, u32 count) {
    if (!slice_->has_reference) return {reinterpret_cast<const u8*>("="), count, 0};
    const i64 offset = pos - slice_->start;
    if (!check(offset >= 0 && offset + count <= slice_->reference.count)) return {};
    return {compressed_ + slice_->reference.first + offset, count};
  }

 private:
  [[nodiscard]] PLAIT_HD const u32* words_of(const Column& column) const {
    return reinterpret_cast<const u32*>(work_ + column.index);
  }

  const Slice* slice_;
  const u8* compressed_;
  const u8* work_;
  bool ok_ = true;
};

}  // namespace plait::cram
