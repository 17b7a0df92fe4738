#pragma once
// Finds the fields of all records at once. A series has values only for the records that need one, so a record's index
// in it is a prefix sum over the records before. Each step reads what the sums so far can locate, and counts for the
// next.

#include <limits>

#include "callers/cram/features.hpp"
#include "callers/cram/mates.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::cram {

/// The slices, their decoded blocks and their rows, in the executor's memory.
struct Table {
  std::span<const Slice> slices;
  std::span<const Extent> group_ids;
  const u8* compressed;
  const u8* work;
  std::span<Row> rows;
  Uses* uses_before;  ///< for each row and one more, over all slices
  u32* faults;

  [[nodiscard]] PLAIT_HD SliceReader reader(u32 slice) const { return {slices[slice], compressed, work}; }
  [[nodiscard]] PLAIT_HD u32 first_row(u32 slice) const { return slices[slice].records.first; }

  /// A row's first value in each series.
  [[nodiscard]] PLAIT_HD Uses first_uses(u32 row) const {
    return uses_before[row] - uses_before[first_row(rows[row].slice)];
  }

  PLAIT_HD void report(const SliceReader& in) const {
    if (!in.ok()) atomic_add(*faults, 1);
  }
};

/// Sums that locate a record's values in the series of mates and of mapped reads. They may wrap around.
struct RowCounts {
  u32 detached;
  u32 followed;
  u32 mapped;
  u32 position;

  friend PLAIT_HD RowCounts operator+(RowCounts a, RowCounts b) {
    return {a.detached + b.detached, a.followed + b.followed, a.mapped + b.mapped, a.position + b.position};
  }
};

inline constexpr u32 kMaxInt = std::numeric_limits<int>::max();
/// Longer reads are left to htslib, as are those with so many features that BAM might not hold their CIGAR.
inline constexpr u32 kMaxRowLength = 1 << 20;
inline constexpr u32 kMaxFeatures = 32'767;
inline constexpr u32 kMaxNameLength = 254;

/// Reads the series that have a value for every record.
PLAIT_HD inline RowCounts start_row(const Table& table, u32 index) {
  Row row{};
  row.slice = partition_point(whole(table.slices), [&](u32 i) { return table.slices[i].records.end() <= index; });
  SliceReader in = table.reader(row.slice);
  const u32 own = index - table.first_row(row.slice);
  row.flags = in.number_to(0xfff, kFlags, own);
  row.cram_flags = in.number_to(15, kCramFlags, own);
  row.length = in.number_to(kMaxRowLength, kReadLength, own);
  in.check(row.is_mapped() || row.bases() == row.length);
  // htslib makes up a name for a read that has none.
  in.check(in.array(kName, own).count - 1 < kMaxNameLength);
  if (const Extent groups = in.slice().groups; groups.count > 0 && in.number(kReadGroup, own) != -1)
    row.group_id = table.group_ids[groups.first + in.number_to(groups.count - 1, kReadGroup, own)];
  row.pos = static_cast<int>(in.number_to(kMaxInt, kPosition, own));
  row.mate_contig = row.mate_pos = -1;
  table.rows[index] = row;
  table.report(in);
  return {row.is_detached() ? 1U : 0U, row.mate_follows() ? 1U : 0U, row.is_mapped() ? 1U : 0U,
          static_cast<u32>(row.pos)};
}

PLAIT_HD inline void read_detached_mate(SliceReader& in, u32 index, Row& row) {
  constexpr int kReverseMate = 1;
  constexpr int kUnmappedMate = 2;
  const int mate_flags = in.number(kMateFlags, index);
  if ((mate_flags & kReverseMate) != 0) row.flags |= flag::kPaired | flag::kMateReverse;
  if ((mate_flags & kUnmappedMate) != 0) row.flags |= flag::kMateUnmapped;
  const int contig = in.number(kMateContig, index);
  row.mate_contig = row.has(flag::kPaired) ? contig : -1;
  row.mate_pos = static_cast<int>(in.number_to(kMaxInt, kMatePosition, index)) - 1;
  row.template_length = in.number(kTemplateLength, index);
}

/// Reads the series that only some records have. Returns the number of features.
PLAIT_HD inline u32 fill_row(const Table& table, u32 index, const RowCounts* before) {
  Row& row = table.rows[index];
  SliceReader in = table.reader(row.slice);
  const Slice& slice = in.slice();
  const RowCounts own = before[index];
  const RowCounts first = before[slice.records.first];
  const u32 pos = row.pos + (slice.has_position_deltas ? slice.start + own.position - first.position : ~0U);
  row.pos = in.check(pos < kMaxInt) ? static_cast<int>(pos) : 0;
  if (row.is_detached()) read_detached_mate(in, own.detached - first.detached, row);
  if (row.mate_follows()) {
    const u32 mate = index + 1 + in.number_to(kMaxInt, kRecordsToMate, own.followed - first.followed);
    if (in.check(mate < slice.records.end())) {
      row.next_mate = mate;
      atomic_add(table.rows[mate].earlier_mates, 1);
    }
  }
  if (row.is_mapped()) {
    row.mapq = in.number_to(255, kMappingQuality, own.mapped - first.mapped);
    row.features.count = in.number_to(kMaxFeatures, kFeatureCount, own.mapped - first.mapped);
  }
  table.report(in);
  return row.features.count;
}

struct NoSink {
  PLAIT_HD static void element(u32 /*index*/, u32 /*packed*/) {}
  PLAIT_HD static void letters(u32 /*offset*/, Bytes /*letters*/) {}
};

/// Checks a row's features, qualities and order, and sets its end and the size of its CIGAR.
PLAIT_HD inline void measure_row(const Table& table, u32 index) {
  Row& row = table.rows[index];
  SliceReader in = table.reader(row.slice);
  const Uses first = table.first_uses(index);
  NoSink sink;
  const FeatureWalker walk(in, row, first, sink);
  row.end = in.check(walk.end() <= kMaxInt) ? max_of(static_cast<int>(walk.end()), row.pos + 1) : row.pos + 1;
  row.cigar_count = walk.cigar_count();
  in.bytes(kQuality, first[kQuality], table.uses_before[index + 1][kQuality] - table.uses_before[index][kQuality]);
  in.check(index == table.first_row(row.slice) || table.rows[index - 1].pos <= row.pos);
  table.report(in);
}

/// Fills the table's rows and sums. After a fault their values mean nothing, but all indices in them are valid.
template <StepExecutor Executor>
void find_rows(Executor& executor, const Table& table, bool signs_by_ends) {
  const std::size_t count = table.rows.size();
  const std::span<RowCounts> before = executor.template scratch<RowCounts>(count);
  executor.each(count, [=] PLAIT_STEP(u32 index) { before[index] = start_row(table, index); });
  executor.scan(before);
  const std::span<u32> features = executor.template scratch<u32>(count);
  executor.each(count, [=] PLAIT_STEP(u32 index) { features[index] = fill_row(table, index, before.data()); });
  executor.scan(features);
  const std::span<Uses> uses(table.uses_before, count + 1);
  executor.zero(uses.last(1));
  executor.each(count, [=] PLAIT_STEP(u32 index) {
    Row& row = table.rows[index];
    SliceReader in = table.reader(row.slice);
    row.features.first = features[index] - features[table.first_row(row.slice)];
    uses[index] = count_uses(in, row);
    table.report(in);
  });
  executor.scan(uses);
  executor.each(count, [=] PLAIT_STEP(u32 index) { measure_row(table, index); });
  executor.each(count, [=] PLAIT_STEP(u32 index) {
    const Row& row = table.rows[index];
    if (row.next_mate != 0 && row.earlier_mates == 0 &&
        !join_mates(table.rows.data(), index, table.slices[row.slice].contig, signs_by_ends))
      atomic_add(*table.faults, 1);
  });
}

}  // namespace plait::cram
