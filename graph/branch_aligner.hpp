#pragma once
// Turns a branch into events, by global alignment with affine gap costs (Durbin et al. 1998). Only the block between
// the prefix and suffix that it shares with the reference is aligned. Cells of one anti-diagonal are filled in
// parallel.

#include <array>

#include "graph/branch.hpp"
#include "graph/rules.hpp"
#include "plait/detail/exec/lanes.hpp"
#include "plait/detail/types/event.hpp"

namespace plait::graph {

enum class Column : u8 { kMatch, kDeletion, kInsertion };

/// The least cost of an alignment of two prefixes, by its last column. An insertion never touches a deletion.
struct AlignmentCosts {
  static constexpr i16 kImpossible = 16000;
  i16 match = kImpossible;
  i16 deletion = kImpossible;
  i16 insertion = kImpossible;

  [[nodiscard]] PLAIT_HD int least() const { return min_of(match, min_of(deletion, insertion)); }

  /// Preferring matches while tracing back from the right leaves every gap leftmost.
  [[nodiscard]] PLAIT_HD Column best() const {
    if (match == least()) return Column::kMatch;
    return deletion == least() ? Column::kDeletion : Column::kInsertion;
  }
};

using AlignDiagonals = std::array<std::array<AlignmentCosts, kMaxAlignedLength + 1>, 3>;
using AlignTrace = std::array<u8, kMaxAlignedCells>;

template <LaneGroup Lanes>
class BranchAligner {
 public:
  PLAIT_HD BranchAligner(Lanes lanes, const Branch& branch, AlignDiagonals& diagonals, AlignTrace& trace)
      : lanes_(lanes), branch_(branch), diagonals_(&diagonals), trace_(&trace) {
    const int ref_length = size_of(branch.ref);
    const int length = branch.length();
    const int shorter = min_of(ref_length, length);
    const int suffix = first_where(lanes, {ref_length - branch.right, shorter}, [&](int from_end) {
      return branch.ref[ref_length - 1 - from_end] != branch[length - 1 - from_end];
    });
    start_ = first_where(lanes, {min_of(branch.left, shorter - suffix), shorter - suffix},
                         [&](int pos) { return branch.ref[pos] != branch[pos]; });
    rows_ = ref_length - suffix - start_;
    columns_ = length - suffix - start_;
    band_ = band_of(rows_, columns_);
  }

  /// One lane calls `take(event, branch_pos)` from right to left. Events are not left-aligned yet.
  /// False if the block is too large to align.
  template <class Take>
  PLAIT_HD bool run(Take take) {
    if (rows_ == 0 || columns_ == 0) {
      lanes_.once([&] { take_gap(rows_ > 0 ? Column::kDeletion : Column::kInsertion, 0, 0, rows_ + columns_, take); });
      return true;
    }
    if (band_.empty()) return false;
    for (int diagonal = 0; diagonal <= rows_ + columns_; ++diagonal) {
      const int first_row = max_of(0, diagonal - columns_);
      lanes_.each(min_of(rows_, diagonal) - first_row + 1, [&](int i) { fill(first_row + i, diagonal); });
    }
    lanes_.once([&] { trace_back(take); });
    return true;
  }

 private:
  // A cell's trace holds the Column before its match in bits 0-1, and these.
  static constexpr u8 kDeletionGoesOn = 4;
  static constexpr u8 kInsertionGoesOn = 8;

  [[nodiscard]] PLAIT_HD AlignmentCosts& costs(int row, int diagonal) const { return (*diagonals_)[diagonal % 3][row]; }
  [[nodiscard]] PLAIT_HD u8& trace(int row, int column) const {
    if (band_.length() > columns_) return (*trace_)[(row * (columns_ + 1)) + column];
    return (*trace_)[(row * band_.length()) + (column - row - band_.begin)];
  }
  [[nodiscard]] PLAIT_HD bool differs(int row, int column) const {
    return branch_.ref[start_ + row] != branch_[start_ + column];
  }

  PLAIT_HD void fill(int row, int diagonal) {
    const int column = diagonal - row;
    AlignmentCosts cell;
    if (!band_.contains(column - row)) {
      costs(row, diagonal) = cell;
      return;
    }
    u8 from = 0;
    if (diagonal == 0) cell.match = 0;
    if (row > 0 && column > 0) {
      const AlignmentCosts before = costs(row - 1, diagonal - 2);
      cell.match = static_cast<i16>(before.least() + (differs(row - 1, column - 1) ? kMismatchCost : 0));
      from = static_cast<u8>(before.best());
    }
    if (row > 0) {
      const AlignmentCosts above = costs(row - 1, diagonal - 1);
      cell.deletion = static_cast<i16>(min_of<int>(above.deletion, above.match + kGapOpenCost) + kGapExtendCost);
      if (above.deletion <= above.match + kGapOpenCost) from |= kDeletionGoesOn;
    }
    if (column > 0) {
      const AlignmentCosts left = costs(row, diagonal - 1);
      cell.insertion = static_cast<i16>(min_of<int>(left.insertion, left.match + kGapOpenCost) + kGapExtendCost);
      if (left.insertion <= left.match + kGapOpenCost) from |= kInsertionGoesOn;
    }
    costs(row, diagonal) = cell;
    trace(row, column) = from;
  }

  template <class Take>
  PLAIT_HD void trace_back(Take& take) {
    int row = rows_;
    int column = columns_;
    Column state = costs(row, row + column).best();
    while (row > 0 || column > 0) {
      if (state == Column::kMatch) {
        state = static_cast<Column>(trace(row--, column--) & 3);
        const u8 base = branch_[start_ + column];
        if (differs(row, column) && base != kN) take(Event::snp(start_ + row, base), start_ + column);
        continue;
      }
      const bool deletion = state == Column::kDeletion;
      int length = 0;
      for (bool goes_on = true; goes_on; ++length) {
        goes_on = (trace(row, column) & (deletion ? kDeletionGoesOn : kInsertionGoesOn)) != 0;
        --(deletion ? row : column);
      }
      take_gap(state, row, column, length, take);
      state = Column::kMatch;
    }
  }

  template <class Take>
  PLAIT_HD void take_gap(Column kind, int row, int column, int length, Take& take) {
    if (length == 0 || length > kMaxIndelLength) return;
    const int branch_pos = start_ + column;
    if (kind == Column::kDeletion) {
      take(Event::deletion(start_ + row, length), branch_pos);
      return;
    }
    for (int i = 0; i < length; ++i) {
      if (branch_[branch_pos + i] == kN) return;
    }
    take(Event::insertion(start_ + row, length, [&](int i) { return branch_[branch_pos + i]; }), branch_pos);
  }

  Lanes lanes_;
  Branch branch_;
  AlignDiagonals* diagonals_;
  AlignTrace* trace_;
  int start_ = 0;
  int rows_ = 0;     ///< reference bases of the block
  int columns_ = 0;  ///< branch bases of the block
  Range band_;
};

}  // namespace plait::graph
