#pragma once
// Values by fragment, laid out for vector instructions, and sets of fragments.

#include <span>

#include "plait/detail/exec/workspace.hpp"

namespace plait::fragments {

/// A column has a value for each fragment, and then padding up to a multiple of this.
inline constexpr int kColumnStep = 8;

/// A view of columns of equal length.
class Columns {
 public:
  Columns() = default;
  /// The values are uninitialised.
  PLAIT_HD Columns(Workspace& memory, int columns, int fragments)
      : rows_((fragments + kColumnStep - 1) / kColumnStep * kColumnStep),
        values_(memory.take<double>(static_cast<std::size_t>(columns) * rows_).data()) {}

  /// The length of a column with its padding.
  [[nodiscard]] PLAIT_HD int rows() const { return rows_; }
  PLAIT_HD double* operator[](int column) const { return values_ + static_cast<std::ptrdiff_t>(column * rows_); }

 private:
  int rows_ = 0;
  double* values_ = nullptr;
};

/// A view of a set of fragments, with a bit for each.
struct FragmentSet {
  static constexpr int kWordBits = 32;

  u32* words = nullptr;

  PLAIT_HD static int word_count(int fragments) { return (fragments + kWordBits - 1) / kWordBits; }
  [[nodiscard]] PLAIT_HD bool has(int fragment) const {
    return ((words[static_cast<u32>(fragment) / kWordBits] >> (static_cast<u32>(fragment) % kWordBits)) & 1) != 0;
  }

  /// Makes it the set of the fragments that pass the test.
  template <LaneGroup Lanes, class Test>
  PLAIT_HD void assign(Lanes lanes, int fragments, Test test) const {
    for (int first = 0; first < fragments; first += kWordBits) {
      const u64 passed =
          mask_where(lanes, min_of(kWordBits, fragments - first), [&](int i) { return test(first + i); });
      lanes.once([&] { words[first / kWordBits] = static_cast<u32>(passed); });
    }
  }
};

}  // namespace plait::fragments
