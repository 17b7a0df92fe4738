#include "src/load/read_loader.hpp"

#include <algorithm>
#include <cstring>

#include "callers/bam/bam_fields.hpp"
#include "callers/bam/packed_bases.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait {
namespace {

u64 name_hash(const bam1_t* record) {
  return hash_name({record->data, std::strlen(bam_get_qname(record))}, static_cast<int>(record->core.pos),
                   {bam_get_seq(record), bam_get_aux(record)});
}

Read view_of(const bam1_t* record) {
  const bam1_core_t& core = record->core;
  Read read;
  read.pos = static_cast<int>(core.pos);
  read.mate_pos = core.mtid == core.tid ? static_cast<int>(core.mpos) : -1;
  read.template_length = static_cast<int>(core.isize);
  read.flags = core.flag;
  read.mapq = core.qual;
  read.cigar = {bam_get_cigar(record), core.n_cigar};
  read.quals = {bam_get_qual(record), static_cast<std::size_t>(core.l_qseq)};
  return read;
}

std::string_view group_of(const bam1_t* record) {
  const u8* tag = bam_aux_get(record, "RG");
  const char* group = tag == nullptr ? nullptr : bam_aux2Z(tag);
  return group == nullptr ? "" : group;
}

/// Also sets the sample and library of a read that is kept.
FilterResult filter_record(const ReadFiles& files, int file, const bam1_t* record, const ReadFilter& filter,
                           Read& read) {
  if (filter.keep_duplicates) read.flags &= ~flag::kDuplicate;
  const FilterResult result = filter_read(read, files.contigs()[record->core.tid].length, filter.min_mapping_quality);
  const bool one_library = files.file(file).libraries().size() == 1;
  if (result != FilterResult::kKept || (one_library && files.libraries().size() == 1 && files.size() == 1))
    return result;
  const auto origin = files.origin_of(file, one_library ? "" : group_of(record));
  if (!origin) return FilterResult::kUnknownReadGroup;
  read.sample = origin->sample;
  read.library = origin->library;
  return FilterResult::kKept;
}

void add_read(const bam1_t* record, Read read, RefView ref, const ReadFilter& filter, ReadSet& reads) {
  read.name_hash = name_hash(record);
  reads.add(
      read, bam_get_qname(record), ref, [&](std::span<u8> bases) { return unpack_bases(bam_get_seq(record), bases); },
      filter);
}

}  // namespace

ReadLoader::ReadLoader(const ReadFiles& files, const std::string& reference_path, const ReadFilter& filter)
    : files_(&files), filter_(filter) {
  for (int file = 0; file < files.size(); ++file)
    cursors_.push_back(std::make_unique<RecordCursor>(files.file(file), reference_path));
}

ReadLoader::~ReadLoader() = default;

// By position, through a heap of the files that have a record waiting.
template <class Visit>
void ReadLoader::each_record(Interval interval, Visit visit) {
  const auto place = [&](int file) { return std::pair(cursors_[file]->record()->core.pos, file); };
  std::vector<int> waiting;
  for (int file = 0; file < size_of(cursors_); ++file) {
    cursors_[file]->seek(interval);
    if (cursors_[file]->advance()) waiting.push_back(file);
  }
  std::ranges::make_heap(waiting, std::greater(), place);
  while (!waiting.empty()) {
    std::ranges::pop_heap(waiting, std::greater(), place);
    const int file = waiting.back();
    const bam1_t* record = cursors_[file]->record();
    const auto& left_out = files_->groups_left_out(file);
    if ((left_out.empty() || !left_out.contains(group_of(record))) && !visit(file, record)) return;
    if (cursors_[file]->advance()) {
      std::ranges::push_heap(waiting, std::greater(), place);
    } else {
      waiting.pop_back();
    }
  }
}

std::optional<int> ReadLoader::first_covered(Interval interval) {
  std::optional<int> first;
  each_record(interval, [&](int /*file*/, const bam1_t* record) {
    first = std::max(interval.range.begin, static_cast<int>(record->core.pos));
    return false;
  });
  return first;
}

bool ReadLoader::may_have_reads(const Segment& segment) {
  return std::ranges::any_of(cursors_, [](const auto& cursor) { return cursor->is_cram(); }) ||
         first_covered({segment.contig, segment.range().padded(kReadHalo)});
}

int ReadLoader::load(const Segment& segment, int halo, RefView ref, ReadSet& reads, ReadCounts& counts, u32 enough) {
  const Range own = segment.range();
  int end = own.end;
  int last = -1;
  each_record({segment.contig, own.padded(halo)}, [&](int file, const bam1_t* record) {
    Read read = view_of(record);
    if (std::exchange(last, read.pos) != read.pos && reads.size() >= enough) {
      end = read.pos;
      return false;
    }
    const FilterResult result = filter_record(*files_, file, record, filter_, read);
    if (is_counted(read.pos, read.pos >= own.begin ? read.pos + 1 : bam_endpos(record), own, segment.counted_from)) {
      ++counts[static_cast<int>(result)];
    }
    if (result == FilterResult::kKept) add_read(record, read, ref, filter_, reads);
    return true;
  });
  return end;
}

std::vector<FilterResult> ReadLoader::load_dropped(Interval interval, RefView ref, ReadSet& reads) {
  const int contig_length = files_->contigs()[interval.contig].length;
  std::vector<FilterResult> results;
  each_record(interval, [&](int file, const bam1_t* record) {
    Read read = view_of(record);
    const FilterResult result = filter_record(*files_, file, record, filter_, read);
    if (result == FilterResult::kKept || result == FilterResult::kUnmapped ||
        filter_alignment(read, contig_length) != FilterResult::kKept)
      return true;
    results.push_back(result);
    add_read(record, read, ref, filter_, reads);
    return true;
  });
  return results;
}

}  // namespace plait
