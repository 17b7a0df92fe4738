#pragma once
// Genotypes, of alleles or of haplotypes, are ascending tuples taken in VCF's order: 00, 01, 11, 02, 12, 22, ...

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "plait/detail/base/limits.hpp"
#include "plait/detail/base/portable.hpp"

namespace plait {

/// How many multisets of `size` can be drawn from `items`.
PLAIT_HD constexpr i64 multiset_count(int items, int size) {
  // These are the usual sizes, and need no division.
  if (size == 1) return items;
  if (size == 2) return i64{items} * (items + 1) / 2;
  i64 count = 1;
  for (int i = 1; i <= size; ++i) count = count * (items + i - 1) / i;
  return count;
}

/// The ways to choose `some` of `all`. It takes a double to count those of the highest ploidies.
PLAIT_HD constexpr double combinations(int all, int some) {
  double ways = 1;
  for (int i = 1; i <= some; ++i) ways = ways * (all - some + i) / i;
  return ways;
}

/// The same as `multiset_count(items, size) <= limit`, but safe from overflow.
PLAIT_HD constexpr bool multisets_fit(int items, int size, i64 limit) {
  if (size <= 2) return multiset_count(items, size) <= limit;
  i64 count = 1;
  for (int i = 1; i <= size && count <= limit; ++i) count = count * (items + i - 1) / i;
  return count <= limit;
}

PLAIT_HD inline int multiset_index(std::span<const int> ascending) {
  i64 index = 0;
  for (int i = 0; i < size_of(ascending); ++i) index += multiset_count(ascending[i], i + 1);
  return static_cast<int>(index);
}

/// Steps to the next multiset; false after the last.
PLAIT_HD inline bool next_multiset(std::span<int> ascending, int items) {
  for (int i = 0; i < size_of(ascending); ++i) {
    if (ascending[i] < (i + 1 < size_of(ascending) ? ascending[i + 1] : items - 1)) {
      ++ascending[i];
      for (int& earlier : ascending.first(i)) earlier = 0;
      return true;
    }
  }
  return false;
}

template <class Visit>
void each_multiset(int items, int size, Visit visit) {
  std::array<int, kMaxPloidy> buffer;
  std::vector<int> if_larger(size > kMaxPloidy ? size : 0);
  const std::span<int> ascending(size > kMaxPloidy ? if_larger.data() : buffer.data(), size);
  std::ranges::fill(ascending, 0);
  for (bool more = true; more; more = next_multiset(ascending, items)) visit(std::span<const int>(ascending));
}

PLAIT_HD constexpr int pair_index(int first, int second) {
  return static_cast<int>(multiset_count(max_of(first, second), 2)) + min_of(first, second);
}

/// The `multiset_index` of `member_at(0)` to `member_at(size - 1)`, which may come in any order.
template <class MemberAt>
PLAIT_HD int unsorted_index(int size, MemberAt member_at) {
  if (size == 2) return pair_index(member_at(0), member_at(1));
  // The terms of `multiset_index` for a run of one item sum to a difference of two counts.
  i64 index = 0;
  for (int item = 0, before = 0; before < size; ++item) {
    int through = before;
    for (int i = 0; i < size; ++i) through += static_cast<int>(member_at(i) == item);
    if (through > before)
      index += multiset_count(max_of(through, item) + 1, min_of(through, item)) -
               multiset_count(max_of(before, item) + 1, min_of(before, item));
    before = through;
  }
  return static_cast<int>(index);
}

/// The index of the multiset whose members are `names[member]`.
inline int remapped_index(std::span<const int> members, std::span<const int> names) {
  return unsorted_index(size_of(members), [&](int i) { return names[members[i]]; });
}

}  // namespace plait
