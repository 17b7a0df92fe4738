#pragma once

#include "plait/detail/base/portable.hpp"

namespace plait::codecs {

/// Reads the numbers of CRAM and its codecs. Past the end it gives zeros, and is no longer `ok`.
class ByteReader {
 public:
  PLAIT_HD explicit ByteReader(std::span<const u8> bytes) : bytes_(bytes.data()), size_(bytes.size()) {}

  [[nodiscard]] PLAIT_HD bool ok() const { return ok_; }
  [[nodiscard]] PLAIT_HD u32 used() const { return at_; }
  [[nodiscard]] PLAIT_HD u32 left() const { return size_ - at_; }

  PLAIT_HD u8 byte() {
    if (at_ < size_) return bytes_[at_++];
    ok_ = false;
    return 0;
  }

  /// Empty if there are fewer.
  PLAIT_HD std::span<const u8> bytes(u32 count) {
    if (count > left()) {
      ok_ = false;
      return {};
    }
    at_ += count;
    return {bytes_ + at_ - count, count};
  }

  /// Four bytes, the lowest first.
  PLAIT_HD u32 word() {
    const std::span<const u8> four = bytes(4);
    return four.empty() ? 0 : four[0] | (u32{four[1]} << 8) | (u32{four[2]} << 16) | (u32{four[3]} << 24);
  }

  /// Seven bits a byte, the highest first. All bytes but the last have their top bit set.
  PLAIT_HD u32 uint7() {
    u32 value = 0;
    for (int count = 0; count < 5 && value >> 25 == 0; ++count) {
      const u8 next = byte();
      value = (value << 7) | (next & 127);
      if (next < 128) return value;
    }
    ok_ = false;
    return 0;
  }

  /// Each leading one of the first byte stands for one more byte. A fifth byte gives only its low four bits.
  PLAIT_HD int itf8() {
    const u32 first = byte();
    if (first < 0x80) return static_cast<int>(first);
    const int more = 1 + int{first >= 0xc0} + int{first >= 0xe0};
    u32 value = first & (first < 0xf0 ? 0x7f >> more : 15);
    for (int count = 0; count < more; ++count) value = (value << 8) | byte();
    return static_cast<int>(first < 0xf0 ? value : (value << 4) | (byte() & 15));
  }

  /// Skips the 64-bit form of ITF8.
  void skip_ltf8() { bytes(std::countl_one(byte())); }

 private:
  const u8* bytes_;
  u32 size_;
  u32 at_ = 0;
  bool ok_ = true;
};

}  // namespace plait::codecs
