#pragma once
// Parses and filters one record as the htslib loader does. A record that htslib would reject or rewrite is a fault
// here, which leaves the whole tile to htslib.

#include "callers/bam/record_finder.hpp"
#include "callers/reads/tile_reads.hpp"

namespace plait::bam {

/// A record after the filter. The head's `cigar` and `first_base` (the start of SEQ) index the decompressed data. A
/// long read is still whole, and `kept` has its length.
struct Parsed {
  enum Fate : u8 { kIgnored, kParsed, kFault };

  Fate fate = kIgnored;
  reads::FilterResult result = reads::FilterResult::kKept;
  bool is_counted = false;
  reads::ReadHead head{};
  int end = 0;  ///< of its alignment, but at most that of the segment
};

/// The offset of the record's CIGAR, and its number of elements. One of over 65,535 is in the tag CG, and the field
/// then clips the whole read. Returns false if the tags are malformed, or the tag is not as the specification has it.
PLAIT_HD inline bool find_cigar(const Record& record, const u8* start, Extent& cigar) {
  cigar = {record.cigar_at(), record.cigar_count()};
  if (cigar.count == 0) return true;
  const u32 first = word_at(start + cigar.first);
  if (op_of(first) != CigarOp::kSoftClip || static_cast<u32>(length_of(first)) != record.length()) return true;
  const Record::Tag tag = record.find_tag('C', 'G');
  if (!tag.is_valid || tag.type == 0) return tag.is_valid;
  if (tag.type != 'B' || start[tag.value_at] != 'I') return false;
  cigar = {static_cast<u32>(tag.value_at) + 5, word_at(start + tag.value_at + 1)};
  return cigar.count >= record.cigar_count();
}

/// The record's length on the reference, at least 1. It is 0 if the CIGAR disagrees with SEQ.
PLAIT_HD inline i64 span_of(const Record& record, const u8* cigar, u32 count) {
  i64 span = 0;
  i64 bases = 0;
  for (u32 index = 0; index < count; ++index) {
    const u32 element = word_at(cigar + (std::size_t{4} * index));
    const CigarOp op = op_of(element);
    if (is_aligned(op) || op == CigarOp::kDeletion || op == CigarOp::kSkip) span += length_of(element);
    if (is_aligned(op) || op == CigarOp::kInsertion || op == CigarOp::kSoftClip) bases += length_of(element);
  }
  if ((record.flags() & flag::kUnmapped) != 0) return 1;
  return count > 0 && record.length() > 0 && bases != record.length() ? 0 : max_of<i64>(1, span);
}

/// False if the tags are malformed.
PLAIT_HD inline bool find_group(const BamRequest& request, const FileReadGroups& file, const Record& record,
                                ReadGroupInfo& fate) {
  fate = file.otherwise;
  if (file.groups.count == 0) return true;
  const Record::Tag tag = record.find_tag('R', 'G');
  if (!tag.is_valid || (tag.type != 0 && tag.type != 'Z')) return false;
  const u64 hash = hash_bytes(tag.type == 0 ? std::span<const u8>() : record.string_at(tag.value_at));
  const u32 index = partition_point(file.groups, [&](u32 i) { return request.groups[i].id_hash < hash; });
  if (index < file.groups.end() && request.groups[index].id_hash == hash) fate = request.groups[index];
  return true;
}

/// Moves the CIGAR down to a four-byte boundary. This overwrites up to three bytes before it.
PLAIT_HD inline Extent align_cigar(u8* data, u32 at, u32 count) {
  u32* aligned = reinterpret_cast<u32*>(data) + (at / 4);
  for (u32 i = 0; i < count && at % 4 != 0; ++i) aligned[i] = word_at(data + at + (std::size_t{4} * i));
  return {at / 4, count};
}

PLAIT_HD inline Parsed parse(const Inflated& data, FoundRecord found) {
  const BamRequest& request = data.request;
  const RecordRun& run = request.runs[found.run];
  const SegmentQuery& query = request.segments[run.segment];
  const u8* start = data.bytes + found.at;
  const Record record(start);
  Extent cigar;
  const i64 span = find_cigar(record, start, cigar) ? span_of(record, start + cigar.first, cigar.count) : 0;
  ReadGroupInfo group;
  if (span == 0 || !find_group(request, request.files[run.file], record, group)) return {Parsed::kFault};
  const int pos = record.pos();
  if (pos >= query.loaded.end || pos + span <= query.loaded.begin || group.kind == ReadGroupInfo::kLeftOut) return {};

  Parsed parsed{Parsed::kParsed, reads::FilterResult::kKept,
                is_counted(pos, pos + span, query.own, query.counted_from)};
  parsed.end = static_cast<int>(min_of<i64>(pos + span, query.own.end));
  reads::ReadHead& head = parsed.head;
  head.pos = pos;
  head.mate_pos = record.mate_contig() == query.contig ? record.mate_pos() : -1;
  head.template_length = record.template_length();
  head.flags = record.flags() & (request.filter.keep_duplicates ? ~flag::kDuplicate : ~0);
  head.sample = group.kind == ReadGroupInfo::kKnown ? group.sample : reads::kNoSample;
  head.library = group.library;
  head.segment = run.segment;
  head.is_long = group.is_long;
  head.length = group.is_long ? 1 : record.length();
  if (group.is_long) head.kept = {0, static_cast<int>(record.length())};
  head.mapq = record.mapq();
  head.name_hash = hash_name(record.name(), pos, {start + record.seq_at(), start + record.tags_at()});
  head.first_base = found.at + record.seq_at();
  Read read;
  read.pos = pos;
  read.flags = head.flags;
  read.mapq = head.mapq;
  read.quals = {start + record.quals_at(), record.length()};
  head.cigar = align_cigar(data.bytes, found.at + cigar.first, cigar.count);
  read.is_long = group.is_long;
  read.cigar = {reinterpret_cast<const u32*>(data.bytes) + head.cigar.first, head.cigar.count};
  parsed.result = reads::filter_read(read, query.contig_length, request.filter.min_mapping_quality);
  if (parsed.result == reads::FilterResult::kKept && group.kind == ReadGroupInfo::kUnknown)
    parsed.result = reads::FilterResult::kUnknownReadGroup;
  return parsed;
}

}  // namespace plait::bam
