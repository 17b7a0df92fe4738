#pragma once
// What an index needs of a BAM file's records, found on an executor.

#include "callers/bam/bam_reader.hpp"

namespace plait::bam {

/// The record as a group of its own.
PLAIT_HD inline GroupStart place_of(const u8* bytes, u32 at) {
  const Record record(bytes + at);
  i64 span = 0;
  for (u32 index = 0; (record.flags() & flag::kUnmapped) == 0 && index < record.cigar_count(); ++index) {
    const u32 element = word_at(bytes + at + record.cigar_at() + (std::size_t{4} * index));
    const CigarOp op = op_of(element);
    if (is_aligned(op) || op == CigarOp::kDeletion || op == CigarOp::kSkip) span += length_of(element);
  }
  return {at, record.contig(), record.pos(), record.pos() + max_of<i64>(1, span)};
}

/// Implements TileStages::group_records. The result is in scratch memory.
template <StepExecutor Executor>
std::optional<std::span<const GroupStart>> group_records(Executor& executor, const BamRequest& request,
                                                         int window_shift) {
  const std::optional<FoundRecords> found = inflate_records(executor, request);
  if (!found) return {};
  const std::span<const FoundRecord> records = found->records;
  const u8* bytes = found->data.bytes;
  u32* faults = found->data.faults;
  const Collector<GroupStart> take{executor.template scratch<GroupStart>(records.size()),
                                   executor.zero(executor.template scratch<u32>(1)).data()};
  executor.each(records.size(), [=] PLAIT_STEP(u32 index) {
    const GroupStart own = place_of(bytes, records[index].at);
    const GroupStart before = place_of(bytes, records[max_of(1U, index) - 1].at);
    const bool follows = own.contig == before.contig && own.contig >= 0;
    if (follows && own.pos < before.pos) atomic_add(*faults, 1);
    const bool changes_window = (((own.pos ^ before.pos) | ((own.end - 1) ^ (before.end - 1))) >> window_shift) != 0;
    if (index == 0 || index + 1 == records.size() || own.contig != before.contig || (follows && changes_window))
      take(own);
  });
  const auto count = executor.download_scratch(std::span(take.count, 1));
  if (value_of(executor, *faults) > 0) return {};
  return take.room.first(count[0]);
}

}  // namespace plait::bam
