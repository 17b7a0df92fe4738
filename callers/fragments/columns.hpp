#pragma once
// Values by fragment, laid out for vector instructions.

#include <cstdint>
#include <span>

#include "plait/detail/base/buffer.hpp"

namespace plait::fragments {

/// A column has a value for each fragment, and then padding up to a multiple of this.
inline constexpr int kColumnStep = 8;

/// A set of fragments, with a bit for each.
using FragmentSet = std::span<const u64>;
inline constexpr int kSetWordBits = 64;

constexpr int set_words(int fragments) { return (fragments + kSetWordBits - 1) / kSetWordBits; }

inline int count_fragments(FragmentSet set) {
  int count = 0;
  for (const u64 word : set) count += count_bits(word);
  return count;
}

template <class Visit>
void each_fragment(FragmentSet set, Visit visit) {
  for (int word = 0; word < size_of(set); ++word) {
    for (u64 left = set[word]; left != 0; left &= left - 1) visit((word * kSetWordBits) + lowest_bit(left));
  }
}

/// Columns of equal length, each of which starts on a cache line.
class Columns {
 public:
  /// Sets every value, and the padding, to `value`.
  void assign(int columns, int fragments, double value) {
    constexpr std::size_t kLineBytes = 64;
    rows_ = (fragments + kColumnStep - 1) / kColumnStep * kColumnStep;
    values_.assign((static_cast<std::size_t>(columns) * rows_) + (kLineBytes / sizeof(double)), value);
    first_ = (-reinterpret_cast<std::uintptr_t>(values_.data()) % kLineBytes) / sizeof(double);
  }

  /// The length of a column with its padding.
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] double* operator[](int column) { return values_.data() + offset_of(column); }
  [[nodiscard]] const double* operator[](int column) const { return values_.data() + offset_of(column); }

 private:
  [[nodiscard]] std::size_t offset_of(int column) const { return first_ + (static_cast<std::size_t>(column) * rows_); }

  Buffer<double> values_;
  std::size_t first_ = 0;
  int rows_ = 0;
};

}  // namespace plait::fragments
