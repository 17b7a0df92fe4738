#pragma once
// Decoding of BAM fields that the htslib loader and the GPU loader must do identically.

#include "plait/detail/exec/executor.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::bam {

/// Converts a four-bit base of SEQ (0 is `=`, and A, C, G and T are single bits) to plait's code.
PLAIT_HD constexpr u8 base_of_nibble(u32 nibble) {
  static_assert(kSameAsReference == 8 && kN == 4);
  return (0x4444444344424108ULL >> (4 * nibble)) & 15;
}

PLAIT_HD inline u8 base_in(const u8* seq, u32 offset) {
  return base_of_nibble((seq[offset / 2] >> (offset % 2 == 0 ? 4 : 0)) & 15);
}

PLAIT_HD inline u64 hash_bytes(std::span<const u8> bytes) {
  u64 hash = bytes.size();
  std::size_t at = 0;
  for (; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) hash = mix(hash ^ load_word(&bytes[at]));
  if (at == bytes.size()) return hash;
  u64 rest = 0;
  for (std::size_t last = bytes.size(); last > at; --last) rest = (rest << 8) | bytes[last - 1];
  return mix(hash ^ rest);
}

/// A read without a name is hashed by its position and sequence, so that it is not paired with other unnamed reads.
PLAIT_HD inline u64 hash_name(std::span<const u8> name, int pos, std::span<const u8> seq_and_quals) {
  const bool has_none = name.empty() || (name.size() == 1 && name[0] == '*');
  return has_none ? mix(pos) ^ hash_bytes(seq_and_quals) : hash_bytes(name);
}

/// Whether a segment's read statistics count a record. Each is counted once, by the first segment that it overlaps.
PLAIT_HD inline bool is_counted(int pos, i64 end, Range own, int counted_from) {
  return pos >= counted_from && pos < own.end && end > own.begin;
}

}  // namespace plait::bam
