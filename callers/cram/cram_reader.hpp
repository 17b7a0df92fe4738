#pragma once
// Rebuilds a tile's CRAM slices as BAM records, on an executor. The BAM reader then filters and trims them.

#include "callers/bam/record_finder.hpp"
#include "callers/codecs/run_steps.hpp"
#include "callers/cram/record_writer.hpp"

namespace plait::cram {

/// Sums of the records that are written.
struct WrittenSizes {
  u64 bytes;
  u64 records;

  friend PLAIT_HD WrittenSizes operator+(WrittenSizes a, WrittenSizes b) {
    return {a.bytes + b.bytes, a.records + b.records};
  }
};

/// The visits and what they are for, in the executor's memory.
struct Visits {
  std::span<const Visit> visits;
  std::span<const bam::RecordRun> runs;
  std::span<const bam::SegmentQuery> segments;

  /// The visit that has one of all the visited records.
  [[nodiscard]] PLAIT_HD u32 find(u32 record) const {
    return partition_point(whole(visits), [&](u32 i) { return visits[i].records.end() <= record; });
  }
};

PLAIT_HD inline u32 row_of(const Table& table, const Visit& visit, u32 record) {
  return table.first_row(visit.slice) + record - visit.records.first;
}

/// A record is written only for the segments that load it.
PLAIT_HD inline WrittenSizes measure_record(const Table& table, const Visits& all, u32 record) {
  const u32 number = all.find(record);
  const Visit visit = all.visits[number];
  const u32 index = row_of(table, visit, record);
  const Row& row = table.rows[index];
  if (record == visit.records.first && number > 0 && all.visits[number - 1].run == visit.run &&
      row.pos < table.rows[row_of(table, all.visits[number - 1], record - 1)].pos)
    atomic_add(*table.faults, 1);
  if (!all.segments[all.runs[visit.run].segment].loaded.overlaps({row.pos, row.end})) return {};
  return {RecordLayout(row, name_of(table, index).count).end, 1};
}

/// `request` is in the host's memory, and the result in the executor's scratch. Returns nothing for invalid data, but
/// may also count a fault in the result.
template <StepExecutor Executor>
std::optional<bam::FoundRecords> rebuild_records(Executor& executor, const CramRequest& request) {
  using StepTeam = Executor::Team;
  // A record's offset has 32 bits.
  constexpr u64 kMaxBytes = u64{15} << 28;
  const bam::BamRequest filtering = bam::upload_request(executor, request.filtering);
  const Visits all{executor.upload_scratch(request.visits), filtering.runs, filtering.segments};
  const codecs::BlockSteps blocks{executor.upload_scratch(request.blocks.bytes),
                                  executor.upload_scratch(request.blocks.steps),
                                  executor.upload_scratch(request.blocks.blocks), request.blocks.work_bytes};
  const u32 rows = request.slices.empty() ? 0 : request.slices.back().records.end();
  Table table{executor.upload_scratch(request.slices),
              executor.upload_scratch(request.group_ids),
              blocks.bytes.data(),
              nullptr,
              executor.template scratch<Row>(rows),
              executor.template scratch<Uses>(rows + 1).data(),
              executor.zero(executor.template scratch<u32>(1)).data()};
  table.work = codecs::run_blocks(executor, blocks, table.faults).data();
  // An invalid block leaves its numbers undefined.
  if (value_of(executor, *table.faults) > 0) return {};
  if (rows > 0) find_rows(executor, table, request.signs_by_ends);

  const u32 visited = request.visits.empty() ? 0 : request.visits.back().records.end();
  const std::span<WrittenSizes> before = executor.template scratch<WrittenSizes>(visited + 1);
  executor.each(visited, [=] PLAIT_STEP(u32 record) { before[record] = measure_record(table, all, record); });
  const auto faults = executor.download_scratch(std::span(table.faults, 1));
  const WrittenSizes total = scan_to_total(executor, before);
  if (faults[0] > 0 || total.bytes > kMaxBytes) return {};

  u8* bytes = executor.template scratch<u8>(total.bytes).data();
  const std::span<bam::FoundRecord> records = executor.template scratch<bam::FoundRecord>(total.records);
  executor.each_team(visited, [=] PLAIT_STEP(u32 record, StepTeam team) {
    const WrittenSizes at = before[record];
    if (before[record + 1].records == at.records) return;
    const Visit visit = all.visits[all.find(record)];
    if (team.lane == 0) records[at.records] = {static_cast<u32>(at.bytes), visit.run};
    write_record(team, table, row_of(table, visit, record), bytes + at.bytes);
  });
  return bam::FoundRecords{{filtering, bytes, table.faults}, records};
}

}  // namespace plait::cram
