#pragma once
// Decodes a tile's BGZF blocks into filtered, trimmed reads, on an executor.

#include <algorithm>
#include <vector>

#include "callers/bam/read_copier.hpp"
#include "callers/flate/inflate.hpp"

namespace plait::bam {

/// Reads at the same position keep their order in the decompressed data, which is that of their files.
struct ByPosition {
  static constexpr std::array kBits = {48, 32};
  PLAIT_HD static std::array<u64, 2> key(const reads::ReadHead& head) {
    return {(u64{head.segment} << 32) | head.pos, head.first_base};
  }
};

template <StepExecutor Executor>
void inflate_blocks(Executor& executor, const Inflated& data) {
  using Lanes = Executor::Lanes;
  const flate::CrcTables* tables = executor.upload_scratch(std::span(&flate::crc_tables(), 1)).data();
  const std::span<const u8> bytes = data.request.bytes;
  const std::span<const BgzfBlock> blocks = data.request.blocks;
  u8* out = data.bytes;
  u32* faults = data.faults;
  executor.template each_group<flate::InflateScratch>(
      blocks.size(), [=] PLAIT_STEP(u32 index, Lanes lanes, flate::InflateScratch & scratch) {
        const BgzfBlock block = blocks[index];
        if (!flate::inflate(lanes, block.bytes.of(bytes), {out + block.text.first, block.text.count}, block.crc,
                            *tables, scratch))
          atomic_add(*faults, 1);
      });
}

/// Returns a head for every record. Those that were filtered out have length 0.
template <StepExecutor Executor>
std::span<reads::ReadHead> parse_records(Executor& executor, const Inflated& data, std::span<const FoundRecord> records,
                                         u32* dropped, Collector<reads::DroppedRead> list) {
  const std::span<reads::ReadHead> heads = executor.template scratch<reads::ReadHead>(records.size());
  executor.each(records.size(), [=] PLAIT_STEP(u32 index) {
    const FoundRecord found = records[index];
    if (index > 0) {
      const RecordRun& run = data.request.runs[found.run];
      const RecordRun& before = data.request.runs[records[index - 1].run];
      if (run.segment == before.segment && run.file == before.file &&
          Record(data.bytes + found.at).pos() < Record(data.bytes + records[index - 1].at).pos())
        atomic_add(*data.faults, 1);
    }
    Parsed parsed = parse(data, found);
    if (parsed.fate == Parsed::kFault) atomic_add(*data.faults, 1);
    if (parsed.result != reads::FilterResult::kKept) {
      if (parsed.is_counted) atomic_add(dropped[static_cast<int>(parsed.result)], 1);
      const reads::ReadHead& head = parsed.head;
      if (data.request.filter.is_listed(parsed.result))
        list({{head.pos, parsed.end},
              head.segment,
              head.sample,
              head.library,
              parsed.result == reads::FilterResult::kDuplicate});
      parsed.head.length = 0;
    }
    parsed.head.is_counted = parsed.is_counted;
    heads[index] = parsed.head;
  });
  return heads;
}

/// Trims the reads, and sets each segment's range of reads and the tile's `reach_from_pos`.
template <StepExecutor Executor>
void finish_reads(Executor& executor, ReadArrays out, bool soft_clips, std::span<reads::LoadedSegment> host_segments,
                  reads::TileReads& tile) {
  const std::span<reads::LoadedSegment> segments = executor.template keep<reads::LoadedSegment>(host_segments.size());
  const std::span<const reads::LoadedSegment> input = executor.upload_scratch(host_segments);
  executor.each(segments.size(), [=] PLAIT_STEP(u32 index) {
    const auto first_of = [&](u32 segment) {
      return partition_point(whole(out.heads), [&](u32 read) { return out.heads[read].segment < segment; });
    };
    segments[index] = {input[index].origin, input[index].ref, {first_of(index), first_of(index + 1) - first_of(index)}};
  });
  tile.segments = segments;
  const reads::TileReads view = tile;
  Range* reach = executor.zero(executor.template scratch<Range>(1)).data();
  executor.each(out.heads.size(), [=] PLAIT_STEP(u32 index) {
    reads::ReadHead& head = out.heads[index];
    reads::clip_read(view[index], {out.bases + head.first_base, head.length}, view.ref_of(head.segment), soft_clips,
                     head);
    atomic_raise(reach->begin, head.pos - head.reach.begin);
    atomic_raise(reach->end, head.reach.end - head.pos);
  });
  const auto found = executor.download_scratch(segments);
  const Range furthest = value_of(executor, *reach);
  tile.reach_from_pos = {-furthest.begin, furthest.end};
  std::ranges::copy(found, host_segments.begin());
}

/// Filters, copies and trims the records. `segments` and `counts` are in host memory, and unchanged after a fault.
template <StepExecutor Executor>
std::optional<reads::TileReads> read_records(Executor& executor, const FoundRecords& found, Bases tile_ref,
                                             std::span<reads::LoadedSegment> segments, reads::ReadCounts& counts) {
  const Inflated& data = found.data;
  const BamRequest& request = data.request;
  // The last counts the reads that are listed.
  const std::span<u32> dropped = executor.zero(executor.template scratch<u32>(counts.size() + 1));
  const Collector<reads::DroppedRead> list{
      executor.template keep<reads::DroppedRead>(request.filter.lists_dropped ? found.records.size() : 0),
      &dropped.back()};
  const std::span<reads::ReadHead> parsed = parse_records(executor, data, found.records, dropped.data(), list);
  if (request.files.size() > 1) executor.template sort<ByPosition>(parsed);
  const std::span<ReadSizes> before = executor.template scratch<ReadSizes>(parsed.size() + 1);
  const reads::Bridges* bridges = find_bridges(executor, data, parsed, tile_ref, segments);
  executor.each(parsed.size(), [=] PLAIT_STEP(u32 index) { before[index] = sizes_of(data, parsed, bridges, index); });
  const auto faults = executor.download_scratch(std::span(data.faults, 1));
  const auto by_result = executor.download_scratch(dropped);
  const ReadSizes total = scan_to_total(executor, before);
  if (faults[0] > 0) return {};

  const ReadArrays out{executor.template keep<reads::ReadHead>(total.reads),
                       executor.template keep<u32>(total.cigar_elements).data(),
                       executor.template keep<u8>(total.bases).data(), executor.template keep<u8>(total.bases).data(),
                       executor.template keep<reads::Break>(total.breaks)};
  if (request.has_long_reads) {
    copy_pieces(executor, data, parsed, bridges, before, out);
    executor.template sort<ByPosition>(out.heads);
  } else {
    copy_reads(executor, data, parsed, before, out);
  }
  reads::TileReads tile{
      {}, tile_ref, out.heads, out.cigars, out.bases, out.quals, {}, list.room.first(by_result.back()), out.breaks};
  tile.has_long_reads = request.has_long_reads;
  finish_reads(executor, out, request.filter.soft_clips, segments, tile);
  for (std::size_t result = 0; result < counts.size(); ++result) counts[result] += by_result[result];
  counts[static_cast<int>(reads::FilterResult::kKept)] += total.counted;
  return tile;
}

/// `request` is in host memory, and the result in the executor's scratch. Returns nothing for invalid data.
template <StepExecutor Executor>
std::optional<FoundRecords> inflate_records(Executor& executor, const BamRequest& request) {
  std::vector<u32> first_stripes = {0};
  for (const RecordRun& run : request.runs)
    first_stripes.push_back(first_stripes.back() +
                            ((run.text.count + stripe_bytes(request) - 1) / stripe_bytes(request)));
  const Inflated data{
      upload_request(executor, request),
      executor.template scratch<u8>(request.blocks.empty() ? 0 : request.blocks.back().text.end()).data(),
      executor.zero(executor.template scratch<u32>(1)).data()};
  const std::span<const u32> stripe_starts = executor.upload_scratch(std::span(first_stripes));
  inflate_blocks(executor, data);
  const auto records = find_records(executor, data, stripe_starts, first_stripes.back());
  return records ? std::optional(FoundRecords{data, *records}) : std::nullopt;
}

}  // namespace plait::bam
