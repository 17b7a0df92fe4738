#pragma once
// What the host's loader and the card's must take from a BAM record in the same way.

#include "plait/detail/exec/executor.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::bam {

/// Our code for one of the four-bit bases of SEQ: =, then A, C, G and T as single bits.
PLAIT_HD constexpr u8 base_of_nibble(u32 nibble) {
  static_assert(kSameAsReference == 8 && kN == 4);
  return (0x4444444344424108ULL >> (4 * nibble)) & 15;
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

/// A read without a name has no mate that could be found, and must not be taken for one.
PLAIT_HD inline u64 hash_name(std::span<const u8> name, int pos, std::span<const u8> seq_and_quals) {
  const bool has_none = name.empty() || (name.size() == 1 && name[0] == '*');
  return has_none ? mix(pos) ^ hash_bytes(seq_and_quals) : hash_bytes(name);
}

/// Whether a segment's statistics count a record: each is counted by the first segment that it lies on.
PLAIT_HD inline bool is_counted(int pos, i64 end, Range own, int counted_from) {
  return pos >= counted_from && pos < own.end && end > own.begin;
}

}  // namespace plait::bam
