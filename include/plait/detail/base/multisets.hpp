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
constexpr i64 multiset_count(int items, int size) {
  // These are the usual sizes, and need no division.
  if (size == 1) return items;
  if (size == 2) return i64{items} * (items + 1) / 2;
  i64 count = 1;
  for (int i = 1; i <= size; ++i) count = count * (items + i - 1) / i;
  return count;
}

/// The same as `multiset_count(items, size) <= limit`, but safe from overflow.
constexpr bool multisets_fit(int items, int size, i64 limit) {
  if (size <= 2) return multiset_count(items, size) <= limit;
  i64 count = 1;
  for (int i = 1; i <= size && count <= limit; ++i) count = count * (items + i - 1) / i;
  return count <= limit;
}

inline int multiset_index(std::span<const int> ascending) {
  i64 index = 0;
  for (int i = 0; i < size_of(ascending); ++i) index += multiset_count(ascending[i], i + 1);
  return static_cast<int>(index);
}

/// Steps to the next multiset; false after the last.
inline bool next_multiset(std::span<int> ascending, int items) {
  for (int i = 0; i < size_of(ascending); ++i) {
    if (ascending[i] < (i + 1 < size_of(ascending) ? ascending[i + 1] : items - 1)) {
      ++ascending[i];
      std::ranges::fill(ascending.first(i), 0);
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

/// The index of the multiset whose members are `names[member]`.
inline int remapped_index(std::span<const int> members, std::span<const int> names) {
  if (members.size() == 2) {
    const auto [low, high] = std::minmax(names[members[0]], names[members[1]]);
    return static_cast<int>(multiset_count(high, 2)) + low;
  }
  std::array<int, kMaxPloidy> renamed{};
  const std::span<int> used = std::span(renamed).first(members.size());
  std::ranges::transform(members, used.begin(), [&](int member) { return names[member]; });
  std::ranges::sort(used);
  return multiset_index(used);
}

}  // namespace plait
