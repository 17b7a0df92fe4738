#pragma once
// Copies parsed records from the decompressed data to a tile's flat arrays, the long ones in pieces.

#include "callers/bam/record_parser.hpp"
#include "callers/flate/crc.hpp"
#include "callers/reads/pieces.hpp"

namespace plait::bam {

struct ReadSizes {
  u32 reads;  ///< short reads and pieces
  u32 bases;
  u32 cigar_elements;
  u32 counted;
  u32 breaks;

  friend PLAIT_HD ReadSizes operator+(ReadSizes a, ReadSizes b) {
    return {a.reads + b.reads, a.bases + b.bases, a.cigar_elements + b.cigar_elements, a.counted + b.counted,
            a.breaks + b.breaks};
  }
};

struct ReadArrays {
  std::span<reads::ReadHead> heads;
  u32* cigars;
  u8* bases;
  u8* quals;
  std::span<reads::Break> breaks;
};

/// Bases in the decompressed data.
struct PackedBases {
  u32 seq;     ///< where the record's SEQ starts
  u32 length;  ///< of the record's SEQ
  u32 offset;  ///< of the first of these in it
};

/// What the cutter needs of a long read that is parsed.
PLAIT_HD inline Read alignment_of(const Inflated& data, const reads::ReadHead& parsed) {
  Read read;
  read.pos = parsed.pos;
  read.cigar = {reinterpret_cast<const u32*>(data.bytes) + parsed.cigar.first, parsed.cigar.count};
  read.quals = {data.bytes + parsed.first_base + ((parsed.kept.end + 1) / 2), static_cast<u32>(parsed.kept.end)};
  return read;
}

/// By record; null if all reads are short. `segments` is in the host's memory, and the result is scratch.
template <StepExecutor Executor>
const reads::Bridges* find_bridges(Executor& executor, const Inflated& data, std::span<const reads::ReadHead> parsed,
                                   Bases tile_ref, std::span<const reads::LoadedSegment> segments) {
  if (!data.request.has_long_reads) return nullptr;
  reads::Bridges* bridges = executor.zero(executor.template scratch<reads::Bridges>(parsed.size())).data();
  const reads::LoadedSegment* loaded = executor.upload_scratch(segments).data();
  executor.each(data.request.filter.soft_clips ? parsed.size() : 0, [=] PLAIT_STEP(u32 index) {
    const reads::ReadHead& head = parsed[index];
    if (head.length == 0 || !head.is_long) return;
    const u8* seq = data.bytes + head.first_base;
    bridges[index] = reads::bridge_clips(
        alignment_of(data, head), [=](int offset) { return base_in(seq, offset); },
        {loaded[head.segment].ref.of(tile_ref), loaded[head.segment].origin},
        data.request.segments[head.segment].loaded);
  });
  return bridges;
}

PLAIT_HD inline ReadSizes sizes_of(const Inflated& data, std::span<const reads::ReadHead> records,
                                   const reads::Bridges* bridges, u32 index) {
  const reads::ReadHead& parsed = records[index];
  if (parsed.length == 0) return {};
  const u32 counted = parsed.is_counted ? 1 : 0;
  if (!parsed.is_long) return {1, parsed.length, parsed.cigar.count, counted, 0};
  const reads::PieceSizes sizes =
      reads::PieceCutter(data.request.segments[parsed.segment].loaded).cut(alignment_of(data, parsed), bridges[index]);
  return {sizes.pieces, sizes.bases, sizes.cigar_elements, counted, sizes.breaks};
}

PLAIT_HD inline void copy_head(const u8* bytes, reads::ReadHead head, ReadSizes at, const ReadArrays& out) {
  for (u32 i = 0; i < head.cigar.count; ++i)
    out.cigars[at.cigar_elements + i] = flate::aligned_word(bytes + (std::size_t{4} * (head.cigar.first + i)));
  head.cigar.first = at.cigar_elements;
  head.first_base = at.bases;
  out.heads[at.reads] = head;
}

/// Fills in the bases and qualities of a head in `out`.
template <int kWidth>
PLAIT_HD void unpack(const Inflated& data, PackedBases from, reads::ReadHead& head, const ReadArrays& out,
                     Team<kWidth> team) {
  const int min_quality = data.request.filter.min_base_quality;
  const u8* __restrict seq = data.bytes + from.seq;
  const u8* __restrict quals = seq + ((from.length + 1) / 2) + from.offset;
  u8* __restrict to_bases = out.bases + head.first_base;
  u8* __restrict to_quals = out.quals + head.first_base;
  u32 all_codes = 0;
  team.each({0, head.length}, [&](int i) {
    const u8 base = base_in(seq, from.offset + i);
    const u8 quality = quals[i];
    all_codes |= base;
    to_bases[i] = base;
    to_quals[i] = quality < min_quality ? reads::kUninformativeQuality : quality;
  });
  if ((all_codes & kSameAsReference) != 0) head.has_equal_signs = true;
}

/// For short reads alone. `before` has the sums of the sizes of the records before each.
template <StepExecutor Executor>
void copy_reads(Executor& executor, const Inflated& data, std::span<const reads::ReadHead> parsed,
                std::span<const ReadSizes> before, ReadArrays out) {
  using StepTeam = Executor::Team;
  executor.each(parsed.size(), [=] PLAIT_STEP(u32 index) {
    if (parsed[index].length > 0) copy_head(data.bytes, parsed[index], before[index], out);
  });
  executor.each_team(parsed.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const reads::ReadHead& head = parsed[index];
    if (head.length > 0)
      unpack(data, {static_cast<u32>(head.first_base), head.length, 0}, out.heads[before[index].reads], out, team);
  });
}

/// The same for reads of any kind. The heads stay in the order of their records.
template <StepExecutor Executor>
void copy_pieces(Executor& executor, const Inflated& data, std::span<const reads::ReadHead> parsed,
                 const reads::Bridges* bridges, std::span<const ReadSizes> before, ReadArrays out) {
  using StepTeam = Executor::Team;
  u32* offsets = executor.zero(executor.template scratch<u32>(out.heads.size())).data();
  executor.each(parsed.size(), [=] PLAIT_STEP(u32 index) {
    reads::ReadHead model = parsed[index];
    const ReadSizes at = before[index];
    if (model.length > 0 && !model.is_long) copy_head(data.bytes, model, at, out);
    if (!model.is_long || (before[index + 1].reads == at.reads && before[index + 1].breaks == at.breaks)) return;
    const Read read = alignment_of(data, model);
    model.name_hash = reads::alignment_hash(model.name_hash, model.pos);
    model.first_base = at.bases;
    model.cigar.first = at.cigar_elements;
    reads::PieceCutter(data.request.segments[model.segment].loaded, model,
                       {out.heads.data() + at.reads, offsets + at.reads, out.cigars + at.cigar_elements,
                        out.breaks.data() + at.breaks})
        .cut(read, bridges[index]);
  });
  executor.each_team(out.heads.size(), [=] PLAIT_STEP(u32 index, StepTeam team) {
    const reads::ReadHead& record =
        parsed[partition_point(whole(parsed), [&](u32 i) { return before[i + 1].reads <= index; })];
    const u32 length = record.is_long ? record.kept.end : record.length;
    unpack(data, {static_cast<u32>(record.first_base), length, offsets[index]}, out.heads[index], out, team);
  });
}

}  // namespace plait::bam
