#pragma once
// Mates in one slice store nothing about each other but the way from each to the next. The rest follows from their own
// fields, by the rules of htslib.

#include "callers/cram/row.hpp"

namespace plait::cram {

/// What the reads of a template cover together, and how many of them reach each end.
struct TemplateSpan {
  Range range;
  int at_begin = 0;
  int at_end = 0;

  PLAIT_HD void add(const Row& row) {
    if (row.pos < range.begin) at_begin = 0;
    if (row.end > range.end) at_end = 0;
    range = range.hull({row.pos, row.end});
    at_begin += row.pos == range.begin ? 1 : 0;
    at_end += row.end == range.end ? 1 : 0;
  }

  /// Whether a read's TLEN is positive. `first` is the template's first read in the slice.
  [[nodiscard]] PLAIT_HD bool is_positive(const Row& row, const Row& first, bool signs_by_ends) const {
    if (!signs_by_ends) return row.pos == range.begin && (at_begin == 1 || row.has(flag::kFirstOfPair));
    const bool is_leftmost = first.pos == range.begin;
    const bool first_is_positive =
        is_leftmost && (first.end < range.end || at_begin == 1 || (at_end > 1 && first.has(flag::kFirstOfPair)));
    return first_is_positive == (&row == &first);
  }
};

/// Sets the mate fields of the template that starts at a row. False if its rows are not a plain chain.
PLAIT_HD inline bool join_mates(Row* rows, u32 first, int contig, bool signs_by_ends) {
  TemplateSpan span{{rows[first].pos, rows[first].end}};
  span.add(rows[first]);
  for (u32 index = rows[first].next_mate; index != 0; index = rows[index].next_mate) {
    if (rows[index].earlier_mates != 1 || rows[index].is_detached()) return false;
    span.add(rows[index]);
  }
  for (Row* row = &rows[first];; row = &rows[row->next_mate]) {
    const Row& mate = rows[row->next_mate == 0 ? first : row->next_mate];
    row->flags |= flag::kPaired | (mate.is_mapped() ? 0 : flag::kMateUnmapped) |
                  (mate.has(flag::kReverse) ? flag::kMateReverse : 0);
    row->mate_contig = contig;
    row->mate_pos = mate.pos;
    const int length = row->is_mapped() && mate.is_mapped() ? span.range.length() : 0;
    row->template_length = span.is_positive(*row, rows[first], signs_by_ends) ? length : -length;
    if (row->next_mate == 0) return true;
  }
}

}  // namespace plait::cram
