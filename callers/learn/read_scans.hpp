#pragma once
// Passes over a cell's reads that several counters share.

#include <cstring>
#include <map>
#include <vector>

#include "callers/reads/differences.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::learn {

/// The indices of the reads, by one of the numbers in their heads.
inline std::map<int, std::vector<u32>> group_reads(const reads::ReadSet& reads, u16 reads::ReadHead::* key) {
  std::map<int, std::vector<u32>> groups;
  auto last = groups.end();
  for (u32 index = 0; const reads::ReadHead& head : reads.view({}, {}).heads) {
    if (last == groups.end() || last->first != head.*key) last = groups.try_emplace(head.*key).first;
    last->second.push_back(index++);
  }
  return groups;
}

/// Calls `visit(pos, base, quality)` for the mismatches of `reads::each_mismatch` in `inner`, which is a stretch of the
/// aligned segment's kept bases within `ref`.
template <class Visit>
void each_mismatch_in(const Read& read, const reads::CigarSegment& segment, Range inner, RefView ref, Visit visit) {
  constexpr int kWord = sizeof(u64);
  const int first = inner.begin - segment.pos + segment.offset;
  const u8* bases = &read.bases[first];
  const u8* expected = ref.of(inner).data();
  // Most reads have no mismatch.
  if (std::memcmp(bases, expected, inner.length()) == 0) return;
  const auto check = [&](int index) {
    const u8 quality = read.quals[first + index];
    if (bases[index] != kN && expected[index] != kN && quality >= reads::kMinMismatchQuality)
      visit(inner.begin + index, bases[index], quality);
  };
  int index = 0;
  for (; index + kWord <= inner.length(); index += kWord) {
    for (u64 left = load_word(bases + index) ^ load_word(expected + index); left != 0;) {
      const int byte = lowest_bit(left) / 8;
      check(index + byte);
      left &= ~(u64{0xff} << (8 * byte));
    }
  }
  for (; index < inner.length(); ++index) {
    if (bases[index] != expected[index]) check(index);
  }
}

}  // namespace plait::learn
