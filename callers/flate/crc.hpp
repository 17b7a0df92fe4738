#pragma once
// The CRC-32 of gzip, computed by a group of lanes. Each lane takes every 32nd word, as if the others were zeros. A CRC
// is linear, so the XOR of the lanes' remainders is that of the whole.

#include <array>
#include <cstring>

#include "plait/detail/exec/lanes.hpp"

namespace plait::flate {

inline constexpr int kCrcRowWords = 32;

struct CrcTables {
  std::array<u32, 256> byte;
  /// What each byte of a remainder becomes, a row later.
  std::array<std::array<u32, 256>, 4> row;
};

inline const CrcTables& crc_tables() {
  static const CrcTables tables = [] {
    constexpr u32 kPolynomial = 0xedb88320;
    const auto after_bits = [](u32 crc, int bits) {
      for (; bits > 0; --bits) crc = (crc >> 1) ^ ((crc & 1) * kPolynomial);
      return crc;
    };
    CrcTables made{};
    for (u32 value = 0; value < 256; ++value) {
      made.byte[value] = after_bits(value, 8);
      for (int place = 0; place < 4; ++place)
        made.row[place][value] = after_bits(value << (8 * place), 32 * kCrcRowWords);
    }
    return made;
  }();
  return tables;
}

/// The address is a multiple of four.
PLAIT_HD inline u32 aligned_word(const u8* bytes) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const u32*>(bytes);
#else
  u32 word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
#endif
}

template <LaneGroup Lanes>
PLAIT_HD u32 crc_of(Lanes lanes, std::span<const u8> data, const CrcTables& tables,
                    std::array<u32, kCrcRowWords>& remainders) {
  constexpr int kRow = 4 * kCrcRowWords;
  u32 crc = ~0U;
  const auto add = [&](u32 byte) { crc = (crc >> 8) ^ tables.byte[(crc ^ byte) & 255]; };
  int at = 0;
  for (; at < size_of(data) && reinterpret_cast<std::uintptr_t>(&data[at]) % 4 != 0; ++at) add(data[at]);
  if (const int rows = (size_of(data) - at) / kRow; rows > 1) {
    lanes.each(kCrcRowWords, [&](int lane) {
      u32 partial = lane == 0 ? crc : 0;
      const u8* word = &data[at + (4 * lane)];
      for (int row = 1; row < rows; ++row, word += kRow) {
        partial ^= aligned_word(word);
        partial = tables.row[0][partial & 255] ^ tables.row[1][(partial >> 8) & 255] ^
                  tables.row[2][(partial >> 16) & 255] ^ tables.row[3][partial >> 24];
      }
      remainders[lane] = partial;
    });
    at += (rows - 1) * kRow;
    crc = 0;
    for (int i = 0; i < kRow; ++i) add(data[at++] ^ (remainders[i / 4] >> (8 * (i % 4))));
  }
  for (; at < size_of(data); ++at) add(data[at]);
  return ~crc;
}

}  // namespace plait::flate
